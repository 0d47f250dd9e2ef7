"""What the notes claim, on one seed. benchmarks/evolution.py tries ten."""

import pytest

import simgui
from benchmarks.evolution_claims import CLAIMS


@pytest.mark.parametrize("name", CLAIMS)
def test_the_notes_hold(name):
    claims = CLAIMS[name](simgui.load(name))
    assert [claim for claim, holds in claims.items() if not holds] == []
