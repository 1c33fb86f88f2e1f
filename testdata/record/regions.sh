#!/bin/sh
# Records testdata/regions: Leak.java filling a small heap, with all of G1's region output.
# Usage: regions.sh JDK_HOME...    (8, 11, 17, 21 and 25; the first one compiles, so make it the oldest)
set -eu
testdata=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$1/bin/javac" -d . "$testdata/workloads/Leak.java"
for home in "$@"; do
	release=$("$home/bin/java" -version 2>&1 | sed -En '1s/[^"]*"(1\.)?([0-9]+).*/\2/p')
	if [ "$release" = 8 ]; then
		flags="-XX:+PrintGCDetails -XX:+UnlockDiagnosticVMOptions -XX:+G1PrintHeapRegions -XX:+G1PrintRegionLivenessInfo
			-XX:+PrintHeapAtGC -XX:+PrintHeapAtGCExtended -Xloggc:gc.log"
	else
		flags="-Xlog:gc,gc+start,gc+heap,gc+heap+region=trace,gc+region=trace,gc+liveness=trace:file=gc.log::filesize=0"
	fi
	# shellcheck disable=SC2086 # the flags are several words
	"$home/bin/java" -Xms12m -Xmx24m -XX:+UseG1GC $flags Leak 60
	gzip -9n <gc.log >"$testdata/regions/leak$release.log.gz"
done
