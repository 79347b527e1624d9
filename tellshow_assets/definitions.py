"""The Dagster code location. The study is $TELLSHOW_STUDY, else the sample in a checkout, else the current folder."""

from tellshow_assets.core.folders import study_folder
from tellshow_assets.defs.build import defs_or_mistake

defs = defs_or_mistake(study_folder())
