"""What a user might write: a topic method, and an asset beside ours."""

import os
from pathlib import Path

import dagster as dg
import pandas as pd
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import tellshow_assets as tellshow
from tellshow_assets.results import connect


def fit_nmf(material, k, seed):
    counter, model = TfidfVectorizer(analyzer=str.split), NMF(k, init="random", random_state=seed, max_iter=1000)
    weights = model.fit_transform(counter.fit_transform(material.retold_words.values()))
    words, passage_ids = counter.get_feature_names_out(), list(material.retold_words)
    return tellshow.Fit(words, normalize(model.components_, "l1"), passage_ids, normalize(weights + 1e-9, "l1"))


tellshow.register_method("nmf", tellshow.Method(fit_nmf, "NMF of the retellings.", reads=["retold_words"]))


@dg.asset(deps=["books"])
def shelf_list():
    with connect(newest=True) as db:
        titles: pd.DataFrame = db.sql("SELECT title FROM books").df()
    titles.to_csv(Path(os.environ["TELLSHOW_STUDY"]).parent / "shelf.csv", index=False)
