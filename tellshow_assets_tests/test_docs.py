import re

import pytest

from tellshow_assets_tests.reference_docs import DOCS, PAGES


@pytest.mark.parametrize("name", PAGES)
def test_reference_pages_match_the_declarations(name):
    advice = "run: python -m tellshow_assets_tests.reference_docs"
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name](), advice


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    readme = DOCS.parent / "README.md"
    for page in [readme, *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in readme.read_text("utf-8")] == []
