"""`fit` as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tellshow_assets.notebook import model
from tellshow_assets.notebook.texts import Texts


class TopicTransformer(TransformerMixin, BaseEstimator):
    """From texts to their topics' shares. `settings` has sections of study.toml, and `model_` is what `fit` gives."""

    def __init__(self, method: str = "showtell", k: int | None = None, settings: dict[str, Any] | None = None) -> None:
        self.method, self.k, self.settings = method, k, settings

    def fit(self, X: Texts, y: object = None) -> Self:
        self.model_ = model.fit(X, self.method, self.k, **(self.settings or {}))
        return self

    def transform(self, X: Texts) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.transform(X, progress=False).to_numpy()

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.themes["label"].to_numpy(object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
