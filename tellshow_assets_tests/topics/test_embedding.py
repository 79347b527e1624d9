from contextlib import closing

import numpy as np

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import pin
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.topics.embedding import Embedder
from tellshow_assets_tests.studies import STORIES


def test_an_embedding_does_not_vary_with_the_texts_beside_it(tmp_path):
    with closing(Cache(tmp_path / "cache.sqlite")) as cache, Record(tmp_path / "record") as record:
        embedder = Embedder(pin(LanguageModel(model=Settings().showtell.model), tmp_path, cache, record))
    texts = [line for line in STORIES[0].read_text("utf-8").splitlines() if line]
    assert np.array_equal(embedder.compute(texts), [embedder.compute([text])[0] for text in texts])
