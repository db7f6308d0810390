#!/bin/sh
# A detector of the usual kind, which looks for phrases anywhere on an opencode screen. See docs/score.md.
if grep -q 'Permission required' "$1"; then echo asking
elif grep -q 'esc interrupt' "$1"; then echo busy
else echo ready
fi
