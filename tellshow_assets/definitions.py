"""The Dagster code location. The study is $TELLSHOW_STUDY, else the sample in a checkout, else the current folder."""

from tellshow_assets.defs.build import build_defs
from tellshow_assets.pipeline.study import load_study

defs = build_defs(load_study())
