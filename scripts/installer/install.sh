#!/bin/sh
# Installs simgui for this user, or replaces the one that is there: sh THIS-FILE [FOLDER]
set -eu
fail() { echo "simgui was not installed. $1" >&2; exit 1; }

case ${1:-} in -*) echo "usage: sh $0 [FOLDER]"; exit 2 ;; esac
[ "$(uname -sm)" = "@SYSTEM@" ] || fail "This installer is for @SYSTEM@, but this computer is $(uname -sm)."
[ "$(uname)" = Darwin ] || command -v xz >/dev/null || fail "Unpacking needs the program xz."
folder=${1:-$HOME/.local/share/simgui-program}
mkdir -p "$folder" && [ -w "$folder" ] || fail "$folder cannot be written to."
folder=$(CDPATH='' cd "$folder" && pwd)
home=$folder/simgui-python

echo "Unpacking into $folder"
trap 'rm -rf "$home.new"' EXIT
mkdir -p "$home.new"
tail -n +@ARCHIVE@ "$0" | (cd "$home.new" && tar -xJf -) || fail "The disk is full, or this file is damaged."
"$home.new/bin/python" -I "$home.new/finish.py" --check
rm -rf "$home"
mv "$home.new" "$home"
"$home/bin/python" -I "$home/finish.py"
exit
