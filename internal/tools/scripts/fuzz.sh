#!/usr/bin/env bash
# Usage: fuzz.sh TIME [PATTERN]
# Runs, one after another, each fuzzer whose "package/FuzzName" matches. Go keeps failing inputs in testdata/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../../.."
export CGO_ENABLED=0

fuzzers=$(grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sed -E 's,[^/]*:func ,,' | sort | grep -E -- "${2:-}") ||
	{ echo "No fuzzer matches '${2:-}'." >&2 && exit 2; }

status=0
for fuzzer in $fuzzers; do
	echo "== $fuzzer"
	go test "$(dirname "$fuzzer")" -run '^$' -fuzz "^$(basename "$fuzzer")\$" -fuzztime "$1" -fuzzminimizetime 2s || status=1
done
exit $status
