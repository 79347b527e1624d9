"""Writes docs/settings.md and docs/tables.md from the declarations: python -m tellshow_assets_tests.reference_docs"""

import json
import re
from pathlib import Path
from typing import get_args, get_origin

from tellshow_assets.core.section import Section
from tellshow_assets.lm.quality import STATUSES
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.warehouse.tables import TABLES, VIEWS

DOCS = Path(__file__).parent.parent / "docs"
COOKBOOK = re.findall(r"```sql\n(.*?)```", (DOCS / "sql.md").read_text(encoding="utf-8"), re.DOTALL)


def _cell(text):
    return text.replace("|", "\\|").replace("<", "&lt;")


def _section_in(annotation):
    """The section that a setting holds, and how its heading is written in TOML."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation, "[{}]"
    for inner in get_args(annotation):
        if found := _section_in(inner):
            return found[0], {dict: "[{}.NAME]", list: "[[{}]]"}.get(get_origin(annotation), found[1])
    return None


def _sections(section, path, seen):
    for name, field in section.model_fields.items():
        if not (found := _section_in(field.annotation)):
            continue
        inner, heading = found[0], found[1].format(f"{path}{name}")
        yield f"\n## `{heading}`\n"
        if inner in seen:
            yield f"The same settings as `{seen[inner]}`."
            continue
        seen[inner] = heading
        yield "| setting | default | meaning |\n| --- | --- | --- |"
        for key, each in inner.model_fields.items():
            if each.description:
                shown = each.default not in (None, [], {}, "") and not (each.is_required() or each.default_factory)
                default = f"`{json.dumps(each.default, default=str)}`" if shown else "required" * each.is_required()
                yield f"| `{key}` | {default} | {_cell(each.description)} |"
        yield from _sections(inner, f"{heading.strip('[]')}.", seen)


def settings_page():
    opening = "# Settings\n\nEverything in study.toml is optional. Paths are relative to the study."
    return "\n".join([opening, *_sections(Settings, "", {}), ""])


def tables_page():
    lines = ["# Tables\n\nThe contents of results/tellshow.duckdb, which has the same comments.\n\n## Views\n"]
    lines += ["| view | holds |\n| --- | --- |", *(f"| `{view.name}` | {_cell(view.comment)} |" for view in VIEWS)]
    for table in TABLES:
        if table.published:
            lines.append(
                f"\n## `{table.name}`\n\n{_cell(table.comment)}\n\n| column | type | meaning |\n| --- | --- | --- |"
            )
            lines += [f"| `{column.name}` | {column.type} | {_cell(column.comment)} |" for column in table.columns]
    lines += ["\n## A retelling's `status`\n\n| status | meaning |\n| --- | --- |"]
    return "\n".join([*lines, *(f"| `{status}` | {meaning} |" for status, meaning in STATUSES.items()), ""])


PAGES = {"settings.md": settings_page, "tables.md": tables_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
