#!/bin/sh
# Records the eventlogs in testdata/threads. Needs GHC with the stm and unix packages. With names, it records only those.
# stm-storm is not among them: it is the first 80 ms of 200 threads that wait for their turn on one TVar.
# Nor are the loaded-* logs, which are the same programs as a loaded machine once happened to schedule them.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root/testdata/workloads/Threads.hs" .
ghc -v0 -O -threaded -eventlog -rtsopts Threads.hs -o T
ghc -v0 -O -eventlog -rtsopts Threads.hs -o U

[ $# -gt 0 ] || set -- $(ls "$root/testdata/threads" | grep -v '^loaded-' | sed -n 's/\.eventlog\.gz$//p')
for name; do
	case $name in
	hog-safe-call) run="./U $name +RTS -V0" ;; # without the timer, whose signal would end the call
	hog-pinned | stall-busy | stall-queued | fine-gather | fine-backlog) run="./T $name +RTS -A8m -N2 -qg" ;;
	stall-pipe | fine-io-jobs) run="./U $name +RTS -A8m" ;;
	*) run="./T $name +RTS -A8m" ;;
	esac
	env -i $run -l -ollog >/dev/null
	gzip -9n <log >"$root/testdata/threads/$name.eventlog.gz"
done
