"""The many ways in which people and spreadsheets write yes and no."""

from collections.abc import Collection

from tellshow_assets.validation.annotations.values import value_key

_PAIRS = (
    *(("no", "yes"), ("n", "y"), ("0", "1"), ("false", "true"), ("absent", "present")),
    *(("nein", "ja"), ("n", "j"), ("falsch", "wahr"), ("nee", "ja"), ("nej", "ja"), ("onwaar", "waar")),
    *(("non", "oui"), ("faux", "vrai"), ("no", "sí"), ("no", "sì"), ("no", "si"), ("não", "sim")),
    *(("falso", "verdadero"), ("falso", "vero"), ("falso", "verdadeiro")),
)
YES, NO = tuple(dict.fromkeys(yes for _, yes in _PAIRS)), tuple(dict.fromkeys(no for no, _ in _PAIRS))


def says_yes(value: str) -> bool | None:
    """None if it says neither yes nor no."""
    key = value_key(value)
    return True if key in YES else False if key in NO else None


def no_beside(yes: str) -> str:
    """`0` for `1`, `nein` for `ja`, and otherwise `no`."""
    return next((no for no, own in _PAIRS if own == value_key(yes)), "no")


def listed_as(value: str, values: Collection[str]) -> str | None:
    """Which of a code's values this is: the same one or, for a no/yes code, the one that says the same."""
    key = value_key(value)
    if same := [each for each in values if value_key(each) == key]:
        return same[0]
    says, sides = says_yes(value), [says_yes(each) for each in values]
    if says is None or sides.count(says) != 1:
        return None
    # Beside a third value, as in no | unsure | yes or 0 | 1 | 2, a digit may be a grade.
    if None in sides and ((not says) not in sides or any(each[:1].isdigit() for each in (key, *values))):
        return None
    return list(values)[sides.index(says)]
