import errno
import os
import subprocess
import sys
from types import ModuleType

import numba
import numpy as np
import pytest
from numba.core import caching as numba_caching

from simgui import caching

GAIN, TABLE = 2, np.array([1, 2])
elsewhere = ModuleType("elsewhere")
elsewhere.OFFSET = 0


def scaled(x):
    return GAIN * x + elsewhere.OFFSET


def helper(x, by=1):
    return TABLE[x] * by


def caller(x):
    return sum(helper(each) for each in x)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def compiled():
    return caching.compiled(scaled, "i8(i8)")


def test_code_is_used_again_until_a_constant_from_another_file_changes(monkeypatch):
    assert not compiled().stats.cache_hits and compiled().stats.cache_hits
    monkeypatch.setattr(elsewhere, "OFFSET", 1)
    assert compiled()(10) == 21


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [(globals(), "TABLE", np.array([1, 3])), (globals(), "helper", scaled), (helper, "__defaults__", (2,))],
)
def test_the_digest_follows_all_that_a_function_uses(monkeypatch, owner, name, value):
    before = caching.digest(caller)
    assert caching.digest(caller) == before
    (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, name, value)
    assert caching.digest(caller) != before


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_was_cut_short_is_mended(cache, suffix):
    compiled()
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert compiled()(10) == 20 and compiled().stats.cache_hits


@pytest.mark.parametrize(
    ("owner", "method"), [("IndexDataCacheFile", "_open_for_write"), ("_CacheLocator", "ensure_cache_path")]
)
def test_a_full_disk_or_no_writable_folder_only_costs_time(cache, monkeypatch, owner, method):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(getattr(numba_caching, owner), method, refuse)
    assert compiled()(10) == 20 and not list(cache.rglob("*.nbc"))


def test_two_processes_that_compile_at_once_leave_one_cache(cache):
    script = "from simgui.editing.smoothing import lowpass; print(lowpass([1.0], 99))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    both = [subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE) for _ in "ab"]
    assert [each.communicate()[0].strip() for each in both] == [b"[1.]"] * 2
    assert sorted(file.suffix for file in cache.rglob("*.nb*")) == [".nbc", ".nbi"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc", "sum"])
def test_a_zeroed_block_is_never_loaded(cache, suffix):
    compiled()
    (file,) = cache.rglob(f"*.{suffix}")
    data = file.read_bytes()
    start = max(data.find(b"ELF"), 8)
    file.write_bytes(data[:start] + bytes(len(data[start : start + 512])) + data[start + 512 :])
    mended = compiled()
    assert mended(10) == 20 and not mended.stats.cache_hits and compiled().stats.cache_hits


IN_THE_BACKGROUND = """
import simgui
from numba.core import event
from simgui import progress
from simgui.engine.program import compile_variants

sim = simgui.Simulation()
cell = sim.add_neuron("cell", simgui.rules.Equations("dv/dt = 2 / second : 1"))
variants = [each for each in sim.engine.program(sim.taps()).uncompiled() if each[0].__name__ == "kernel"]
with event.install_recorder("numba:compile") as here:
    progress.giving_way(lambda: None, lambda: compile_variants(variants))
print(len(variants) > 0, len(here.buffer) > 0)
sim.run(seconds=0.5)
print(round(cell.state["v"], 9))
"""


@pytest.mark.parametrize("fails", [False, True])
def test_background_work_compiles_in_another_process_unless_that_fails(cache, fails):
    script = "import loky; loky.ProcessPoolExecutor = None" * fails + IN_THE_BACKGROUND
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["True", str(fails), "1.0"], "")


def through_modules(x):
    return elsewhere.inner.gain(x)


@pytest.mark.parametrize("decorator", [numba.njit, numba.vectorize, numba.extending.register_jitable])
def test_a_changed_helper_in_another_module_is_compiled_again(monkeypatch, decorator):
    monkeypatch.setattr(elsewhere, "inner", ModuleType("inner"), raising=False)
    for helper, expected in ((lambda x: 2 * x, 20), (lambda x: 3 * x, 30)):
        elsewhere.inner.gain = decorator(helper)
        assert caching.compiled(through_modules, "i8(i8)")(10) == expected


def test_a_recursive_function_without_a_source_file_compiles():
    names = {"njit": numba.njit, "__name__": "__main__"}
    exec("@njit\ndef down(n): return 1 if n < 1 else n * down(n - 1)\ndef start(n): return down(n)", names)
    assert caching.compiled(names["start"], "i8(i8)")(4) == 24
