import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture
def simbrain_files():
    """Real Simbrain files. Their licence keeps them out of this repository, so tests that need them may skip."""
    folder = Path(os.environ.get("SIMBRAIN_FILES", Path(__file__).parents[2] / "shared" / "simbrain"))
    if not folder.is_dir():
        pytest.skip("set SIMBRAIN_FILES to a folder of Simbrain's own files")
    return folder
