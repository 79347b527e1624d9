"""From files to works: a work that is present twice is counted once, and a novel's volumes are joined."""

from tellshow_assets.corpus.works.find import Works, find_works
from tellshow_assets.corpus.works.sketches import Sketch, sketch
from tellshow_assets.corpus.works.work import Work

__all__ = ["Sketch", "Work", "Works", "find_works", "sketch"]
