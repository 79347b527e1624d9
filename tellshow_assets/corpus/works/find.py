"""The works among a folder's files."""

from collections.abc import Mapping
from dataclasses import dataclass

from tellshow_assets.corpus.metadata.join import Metadata
from tellshow_assets.corpus.works.copies import drop_copies
from tellshow_assets.corpus.works.sketches import Sketch
from tellshow_assets.corpus.works.volumes import join_volumes
from tellshow_assets.corpus.works.work import Work
from tellshow_assets.sheets import Problem


@dataclass(frozen=True)
class Works:
    """The works, in the order of their file names, and a reason for each file left out or left unjoined."""

    works: list[Work]
    problems: list[Problem]
    copies: dict[str, str]  # for each file left out, the file that is used in its place


def find_works(books: Mapping[str, Metadata], sketches: Mapping[str, Sketch]) -> Works:
    """Both mappings have the same keys: the files' paths."""
    problems: list[Problem] = []
    files, kept_for = drop_copies([Work((file,), book) for file, book in books.items()], sketches)
    # Once more after joining, since only then do the volumes equal a whole novel under another title.
    works, kept_later = drop_copies(join_volumes(files, problems), sketches)
    copies = {file: kept_later.get(kept, kept) for file, kept in kept_for.items()} | kept_later
    names = {file: " + ".join(work.files) for work in works for file in work.files}
    for file, kept in copies.items():
        problems.append(Problem(file, None, f"Its text is also in {names[kept]}, which is used in its place."))
    return Works(sorted(works, key=lambda work: work.files), sorted(problems, key=lambda each: each.file), copies)
