"""Annotations, concept tests, the case study and the rating studies."""

from tellshow_assets.warehouse.tables.validation.annotations import *  # noqa: F403
from tellshow_assets.warehouse.tables.validation.concepts import *  # noqa: F403
from tellshow_assets.warehouse.tables.validation.ratings import *  # noqa: F403
