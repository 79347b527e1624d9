"""Whether enough of a model's answers can be used."""

import pandas as pd

from tellshow_assets.lm.settings import LanguageModel

MAX_ERRORS = 0.05  # the share of passages that a server may fail before the results would mislead


def server_faults(asked: pd.DataFrame, max_errors: float = MAX_ERRORS) -> list[str]:
    """`asked` has each answer's status and note."""
    errors = asked[asked["status"] == "error"]
    if len(errors) <= max_errors * len(asked):
        return []
    cause = errors["note"].iloc[0]
    return [f"The server failed {len(errors):,} of {len(asked):,} passages ({cause}). The next run tries those again."]


def retelling_faults(lm: LanguageModel, retellings: pd.DataFrame, max_failures: float) -> list[str]:
    asked = retellings[retellings["status"] != "language"]
    failed = asked[asked["status"] != "ok"]
    if (faults := server_faults(asked, min(MAX_ERRORS, max_failures))) or len(failed) <= max_failures * len(asked):
        return faults
    counts = ", ".join(f"{count:,} {status}" for status, count in failed["status"].value_counts().items())
    remedy = "Try another prompt or model"
    if lm.backend == "import":
        remedy = f"Check that {lm.file} has this sample's ids, and its retellings in a column `retelling`"
    return [
        f"{len(failed):,} of {len(asked):,} retellings can't be used ({counts}). "
        f"{remedy}, or raise `max_failures` under [retell]."
    ]
