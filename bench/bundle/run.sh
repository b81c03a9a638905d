#!/bin/sh
# Tries Braid on this machine for under eight minutes, and leaves a folder of results. See --help.
case $0 in */*) root=${0%/*} ;; *) root=. ;; esac
exec "$root/bin/python3" -I -S -B -X utf8 -m bundle "$root" "$@"
