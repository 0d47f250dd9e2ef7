"""The manual's samples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def samples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def links(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    return re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if samples(page)], ids=name_of)
def test_samples_run_one_after_another(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(samples(page)), str(page), "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_pages_headings_and_pictures(page):
    for path, heading in links(page):
        if "://" not in path:
            target = page.parent / path if path else page
            assert target.exists(), path
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if heading else []
            assert not heading or heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.parametrize("index", [ROOT / "README.md", ROOT / "docs" / "README.md"], ids=name_of)
def test_every_page_is_listed(index):
    listed = {(index.parent / path).resolve() for path, _ in links(index)}
    assert {page.resolve() for page in PAGES if page.name != "README.md"} <= listed


def test_the_python_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "api_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run: python scripts/api_reference.py"
