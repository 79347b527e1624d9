"""Where a study and its results are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE.parent / "workspace.yaml").exists()
SAMPLE = PACKAGE.parent / "data" if IN_CHECKOUT else PACKAGE / "sample"
RESULTS = Path("results", "tellshow.duckdb")


def study_folder(named: str | Path | None = None) -> Path:
    """The folder that was named, else $TELLSHOW_STUDY, else the sample in a checkout, else the current one."""
    here = Path.cwd()
    default = SAMPLE if IN_CHECKOUT and here == PACKAGE.parent else here
    return Path(named or os.environ.get("TELLSHOW_STUDY") or default).expanduser().resolve()
