"""What a study's stored files must not hold, since the study may have come from someone else."""

import json
import os
import re
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.schema import literal

# By their full names, which no macro can take.
_MACROS = "FROM system.main.duckdb_functions() WHERE NOT internal"
_VIEWS = "SELECT sql FROM system.main.duckdb_views() WHERE NOT internal"
_HARMLESS = {"unnest", "range", "generate_series"}


def refuse_links(folder: Path) -> None:
    """We write and delete in this folder, and through a link that would hit any file of the user's."""
    paths = [folder, *(Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)]
    if link := next(filter(Path.is_symlink, paths), None):
        raise StudyError(
            f"{link} is a link, and tellshow writes through none. Remove it. To use another disk, move the whole study."
        )


def has_code(db: DuckDBPyConnection) -> bool:
    """Whether an attached database has a macro, or a view that does more than read its tables."""
    if db.execute(_MACROS).fetchall():
        return True
    for (statement,) in db.execute(_VIEWS).fetchall():
        query = literal(re.sub(r"^CREATE VIEW \w+ AS ", "", statement))
        tree = json.loads(db.execute(f"SELECT system.main.json_serialize_sql({query})").fetchall()[0][0])
        if tree["error"] or _reaches_out(tree):
            return True
    return False


def _reaches_out(node: Any) -> bool:
    if isinstance(node, dict):
        if node.get("type") == "TABLE_FUNCTION" and node["function"].get("function_name") not in _HARMLESS:
            return True
        if node.get("type") == "BASE_TABLE" and (node["schema_name"] or not node["table_name"].isidentifier()):
            return True  # DuckDB takes such a name for a file's
        node = list(node.values())
    return isinstance(node, list) and any(map(_reaches_out, node))
