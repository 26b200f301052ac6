#!/usr/bin/env bash
# Tries the binaries in a folder on any system: the plugin is written, a decision is recalled, a deletion is stopped.
set -euo pipefail

taffrail=$1/taffrail
export TAFFRAIL_HOME=$HOME/taffrail-smoke-test-$$
trap '"$taffrail" engine stop && rm -rf "$TAFFRAIL_HOME"' EXIT

"$taffrail" plugin path
"$taffrail" engine wait
shown=$("$taffrail" demo --no-wait)
echo "$shown"
[[ $shown == *"<taffrail-memory"* && $shown == *"nowhere else"* ]]
