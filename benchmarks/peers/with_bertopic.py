"""BERTopic with its usual UMAP, and k-means in place of HDBSCAN, which is how its docs fix the number of topics."""

import json
import sys
from pathlib import Path

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from umap import UMAP

job = json.loads(Path(sys.argv[1]).read_text())
embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
embeddings = embedder.encode(job["texts"])
found = {}
for k in job["ks"]:
    for seed in job["seeds"]:
        umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
        clusters = KMeans(k, random_state=seed)
        BERTopic(umap_model=umap, hdbscan_model=clusters).fit(job["texts"], embeddings)
        # A passage's own cluster comes first, and the next nearest give the second and third topics for recall.
        found[f"{k} {seed}"] = (1 / (1 + clusters.transform(umap.embedding_))).tolist()
Path(sys.argv[2]).write_text(json.dumps(found))
