"""Studies that benchmarks keep between runs, so that nothing is retold twice."""

import shutil
from collections.abc import Collection
from pathlib import Path

from tellshow_assets.digests import digest
from tellshow_assets.downloads import shared_cache
from tellshow_assets.folders import RESULTS
from tellshow_assets.study import Study, load_study


def kept_study(corpus: Path, name: str, settings: str, without: Collection[str] = ()) -> Study:
    """A copy of a corpus with its labels, under these settings, and without the books of these file names."""
    folder = shared_cache() / f"bench-{name}-{digest(corpus.resolve())[:8]}"
    if not folder.exists():
        unwanted = shutil.ignore_patterns(".*", "study.toml", "annotations", "codebook.*", RESULTS.parts[0], *without)
        shutil.copytree(corpus, folder, ignore=unwanted, copy_function=shutil.copyfile)
        folder.chmod(0o755)  # the corpus may be read-only
    (folder / "study.toml").write_text(settings, encoding="utf-8")
    return load_study(folder)
