"""Recognising the author's name in a book's text."""

import re
from dataclasses import dataclass
from typing import Self

from tellshow_assets.sheets.sheet import name_key

_NAME = re.compile(r"[^\W\d_]+")
_TITLES = {"mrs", "miss", "sir", "lady", "lord", "rev", "prof", "madame", "count", "von", "van", "the", "esq"}


@dataclass(frozen=True)
class Author:
    surname: re.Pattern[str]  # as written and in capitals
    names: frozenset[str]  # all that the file gives, initials and pen names too, as they are compared

    @classmethod
    def named(cls, author: str | None) -> Self | None:
        """None if there is no surname to look for."""
        words = _NAME.findall(re.split(r"[(,\[]", author or "")[0])
        if not (names := [word for word in words if len(word) > 2 and word[0].isupper()]):
            return None
        # After a particle there may be two, of which the first is the usual one: de Cervantes Saavedra.
        surnames = names[-2:] if len(words) > 2 and words[-3].islower() else names[-1:]
        stems = [name[:-1] if len(name) > 5 else name for name in surnames]  # the header's Bronte is Brontë
        spellings = "|".join(each for stem in stems for each in (stem, stem.capitalize(), stem.upper()))
        surname = re.compile(rf"(?:{spellings})\w?\b")
        return cls(surname, frozenset(map(name_key, _NAME.findall(author or ""))))

    def may_sign(self, signature: str) -> bool:
        """An author's relatives have the surname too, and often write the introduction."""
        if not (surname := self.surname.search(signature)):
            return False
        forenames = [name_key(word) for word in _NAME.findall(signature[: surname.start()]) if len(word) > 2]
        known = [name in self.names or name[:1] in self.names for name in forenames if name not in _TITLES]
        return not known or any(known) or len(self.names) == 1

    def is_born_in(self, paragraph: str) -> bool:
        """Whether it opens as a life of the author does."""
        surname = self.surname.search(paragraph, 0, 40)
        return bool(surname and re.match(r"(?: \([^()]*\))?,? (?:was )?born\b", paragraph[surname.end() :]))
