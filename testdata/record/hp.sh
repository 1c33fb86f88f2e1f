#!/bin/sh
# Records the .hp files in testdata/hp, each with the eventlog of the same run. Needs GHC with its profiling libraries.
set -eu
testdata=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$testdata/hp"
cd "$work"
cp "$testdata/workloads/Profiled.hs" "$testdata/workloads/Thunks.hs" .
ghc -v0 -O -eventlog -rtsopts -prof -fprof-auto -outputdir profiled.o Profiled.hs -o Profiled
ghc -v0 -O -eventlog -rtsopts -outputdir thunks.o Thunks.hs -o Thunks

# record NAME PROGRAM ARGUMENT...
record() {
	name=$1 program=$2
	shift 2
	env -i "./$program" "$@" >/dev/null
	gzip -9n <"$program.hp" >"$testdata/hp/$name.hp.gz"
	gzip -9n <"$program.eventlog" >"$testdata/hp/$name.eventlog.gz"
}

for breakdown in hc hy hb; do
	record $breakdown Profiled 12 +RTS -l-agu -$breakdown -i0.02
done
record thunks Thunks +RTS -l-agu -hT -i0.03 -A4m
