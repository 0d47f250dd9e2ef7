import html
import re
from itertools import accumulate

import pytest

import simgui
from simgui.errors import InvalidValue
from simgui.formats.latex import typeset
from simgui.formats.markdown import notes_html, to_html

DOT = "data:image/png;base64,iVBORw0KGgo="


def test_formatting_formulas_and_pictures():
    page = to_html("# Title\n\n**bold** $x^2$ ![a dot](dot)\n\n$$\n\\frac{a}{b}\n$$", {"dot": DOT})
    assert "<h1>Title</h1>" in page and "<strong>bold</strong>" in page
    assert page.count('class="formula"') == 2 and f'src="{DOT}" alt="a dot"' in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=y>",
        "![x](https://example.org/a.png) ![y](/a.png) ![z](data:image/svg+xml;base64,AAAA)",
        "[x](https://example.org) [y](javascript:go()) <https://example.org>",
        '$\\text{"><script>}{$ $$\\frac{<b>$$',
    ],
)
def test_nothing_is_loaded_or_run(text):
    page = re.sub(r'<img class="formula" src="data:[^"<>]*" alt="[^"<>]*" style="[^"<>]*">', "", to_html(text))
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "code"}


def test_formulas_past_the_limits_are_shown_as_typed():
    assert "nested too deeply" in to_html("$" + "{" * 30 + "x" + "}" * 30 + "$")
    assert "costs $5 or $6" in to_html("costs $5 or $6")


def test_plain_notes_read_as_they_were_typed(tmp_path):
    sim = simgui.Simulation()
    sim.notes = notes = ["x*x + y*y, _a_ and $b$ &amp; <i> `c` [d](e) \\*", "# 1", "1. one", "- two", "It is 2. So"]
    assert [html.unescape(each) for each in re.findall("<p>(.*)</p>", notes_html(sim.model))] == notes
    sim.markdown = "# Title\n\n*a*"
    sim.save(tmp_path / "a.net")
    assert "<em>a</em>" in notes_html(simgui.load(tmp_path / "a.net").model)
    sim.undo()
    assert sim.notes == notes and "<em>" not in notes_html(sim.model)


@pytest.mark.parametrize("level", [r"\frac{1}{1+#}", r"\left(1+#\right)", r"\begin{matrix}1&a #\end{matrix}"])
def test_a_formula_that_would_take_minutes_to_typeset_is_refused(level):
    nested = list(accumulate([level] * 19, lambda inner, outer: outer.replace("#", inner), initial="x"))
    assert typeset(nested[4]).width > typeset(nested[1]).width
    with pytest.raises(InvalidValue, match="too deeply"):
        typeset(nested[19])
