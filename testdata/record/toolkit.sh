#!/usr/bin/env bash
# Records testdata/toolkit. It needs GHC with its profiling libraries.
set -euo pipefail
testdata=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$testdata/workloads/Unruly.hs" .

ghc -v0 -O -threaded -eventlog -rtsopts -outputdir plain Unruly.hs -o Unruly
./Unruly 2 +RTS -N3 -lf -olunruly.eventlog
ghc -v0 -O -threaded -eventlog -rtsopts -prof -fprof-auto -outputdir profiled Unruly.hs -o Unruly
./Unruly 1 +RTS -N2 -l -p -hc -i0.002 -olprofiled.eventlog

for log in unruly profiled; do
	gzip -9n <$log.eventlog >"$testdata/toolkit/$log.eventlog.gz"
done
