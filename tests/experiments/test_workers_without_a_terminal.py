import subprocess
import sys


def test_a_worker_starts_without_standard_error():
    """pythonw.exe has none, and each of loky's workers switches on the fault handler, which needs it."""
    worker = "sys.stderr = None; _initialise(os.getppid()); faulthandler.enable()"
    imports = "import faulthandler, os, sys; from simgui.processes import _initialise"
    assert subprocess.run([sys.executable, "-c", f"{imports}; {worker}"]).returncode == 0
