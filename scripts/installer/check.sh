#!/usr/bin/env bash
# Install a Linux installer into a new home, with no network and no other Python on the path, use it, and remove it.
# usage: scripts/installer/check.sh INSTALLER        It needs uv, unshare, xvfb-run and gio.
set -euo pipefail
installer=$(realpath "${1:?name an installer}")
root=$(realpath "$(dirname "$0")/../..")

if [ -z "${SIMGUI_TRIAL:-}" ]; then
  trial=$(mktemp -d)
  trap 'rm -rf "$trial"' EXIT
  mkdir -p "$trial/path" "$trial/Zoë's home" "$trial/tests/gui"
  uv pip install --quiet --target "$trial/pytest" pytest pytest-qt hypothesis
  cp "$root"/tests/conftest.py "$trial/tests"
  cp "$root"/tests/gui/{conftest,test_tutorial}.py "$trial/tests/gui"
  find /usr/bin/ -mindepth 1 ! -name 'python*' -exec ln -s -t "$trial/path" {} +
  unshare --net --map-root-user xvfb-run -a -s "-screen 0 1366x768x24" sh -c \
    'exec env -i DISPLAY="$DISPLAY" XAUTHORITY="$XAUTHORITY" "$@"' - \
    LANG=C.UTF-8 PATH="$trial/path" HOME="$trial/Zoë's home" SIMGUI_TRIAL="$trial" bash "$0" "$installer"
  exit
fi

cd "$SIMGUI_TRIAL"
program=$HOME/.local/share/simgui-program
python=$program/simgui-python/bin/python
step() { echo "== $1 (at $SECONDS s)"; }

step "Installing $(($(stat -c %s "$installer") / 1000000)) MB"
sh "$installer"
echo "It takes $(du -s --block-size=MB "$program" | cut -f1) on disk."

step "The very first Play"
for wait in 0 2; do timeout 300 "$python" -I "$root/scripts/check_install.py" $wait; done

step "A sweep, an evolution, training and a film"
"$program/simgui" sweep sweep-a-forager --steps 100 --seeds 2 --workers 2 --csv sweep.csv --plot sweep.png
"$program/simgui" evolve pole-balancing --evaluations 300 --workers 2 --save evolved.net
"$program/simgui" train xor
"$python" -I -c "import sklearn.datasets as data; data.load_iris(), data.load_digits()"
"$python" -I -c "import simgui; simgui.render(simgui.load('evolved.net'), 'film.webp', steps=10, frames=3)"
test -s sweep.csv -a -s sweep.png -a -s film.webp

step "Every module finds its libraries"
"$python" -I -c "
import importlib, inspect, pkgutil, simgui
for module in pkgutil.walk_packages(simgui.__path__, 'simgui.'):
    if module.name != 'simgui.__main__':
        inspect.getmembers(importlib.import_module(module.name))  # which loads its lazy imports too"

step "The tutorial, by mouse and keyboard"
PYTHONPATH=pytest "$python" -m pytest -q --import-mode=importlib tests

step "The file types"
cp "$root/worlds/picnic.wld" .
for file in evolved.net picnic.wld; do
  gio mime "$(gio info -a standard::content-type "$file" | sed -n 's/.*content-type: //p')" | grep "^Default.*simgui.desktop"
done

step "Removing"
"$program/uninstall-simgui"
test ! -e "$program" -a ! -e "$HOME/.local/share/applications/simgui.desktop"
step "All is well"
