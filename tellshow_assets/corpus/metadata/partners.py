"""Find the book files that a cell of the user's table names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

FILE_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{1,7}$")  # so that `Mr. Hyde` and `vol.2` have none


class FileIndex:
    """The book files, by name and by id."""

    def __init__(self, identifiers: Mapping[str, str | None], former: Mapping[str, str] | None = None) -> None:
        """`identifiers` holds each file's path and the id that it gives itself, and `former` its earlier paths."""
        self._renamed = former or {}
        self._former = FileIndex(dict.fromkeys(former)) if former else None
        self._paths = {file: _path(file) for file in identifiers}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_id: dict[str, list[str]] = defaultdict(list)
        for file, identifier in sorted(identifiers.items()):
            self._by_stem[_stem(self._paths[file])].append(file)
            if identifier:
                self._by_id[_fold(identifier)].append(file)

    def named(self, cell: str) -> list[str]:
        """The files that fit a name best. It may lack folders or a suffix, or start further up."""
        if cell in self._paths:
            return [cell]
        wanted = _path(cell)
        files = self._by_stem.get(wanted.name) or self._by_stem.get(_stem(wanted), [])
        fits = {file: fit for file in files if (fit := _fit(wanted, self._paths[file]))}
        if not fits and self._former:
            return sorted({self._renamed[file] for file in self._former.named(cell)})
        best = max(fits.values(), default=None)
        return [file for file, fit in fits.items() if fit == best]

    def identified(self, cell: str) -> list[str]:
        """The files that give themselves this id."""
        return self._by_id.get(re.sub(r"[.,]0+$", "", _fold(cell)), [])  # data frames write 11 as 11.0


def in_one_folder(files: list[str]) -> bool:
    """Whether files that share a name are one book's formats, rather than namesakes in other folders."""
    return len({PurePosixPath(file).parent for file in files}) <= 1


def _fit(wanted: PurePosixPath, file: PurePosixPath) -> tuple[int, bool, bool] | None:
    """How well a file of the right stem fits (greater is better), or None if it is in another folder."""
    folders = list(zip(wanted.parts[-2::-1], file.parts[-2::-1], strict=False))
    if any(ours != theirs for ours, theirs in folders):
        return None
    return len(folders), len(folders) == len(file.parts) - 1, wanted.name == file.name


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _path(text: str) -> PurePosixPath:
    return PurePosixPath(_fold(text).replace("\\", "/"))


def _stem(path: PurePosixPath) -> str:
    return FILE_SUFFIX.sub("", path.name)
