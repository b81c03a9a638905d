#!/bin/sh
# Starts the archive's program of this name with the archive's own C library, whatever the host has.
case $0 in */*) root=${0%/*}/.. ;; *) root=.. ;; esac
exec "$root/lib/ld.so" --library-path "$root/lib" "$root/libexec/${0##*/}" "$@"
