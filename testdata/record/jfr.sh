#!/bin/sh
# Records testdata/jfr from testdata/workloads/Shop.java. JDK11, JDK17, JDK21 and JDK25 name those JDKs' folders.
set -eu
cd "$(dirname "$0")/.."
out=$PWD/jfr
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
"$JDK11/bin/javac" -d "$work" workloads/Shop.java
cd "$work"

# What describes the machine is scrubbed, and so is what only takes room.
private=InitialEnvironmentVariable,InitialSystemProperty,InitialSecurityProperty,SystemProcess,ProcessStart,OSInformation
private=$private,CPUInformation,NativeLibrary,NativeLibraryLoad,NetworkUtilization,ActiveRecording,StringFlag,ThreadDump
private=$private,FileRead,FileWrite,JavaExceptionThrow,JavaErrorThrow
bulky=ModuleExport,ModuleRequire,BooleanFlag,LongFlag,DoubleFlag,GCPhaseParallel,PromoteObjectInNewPLAB
bulky=$bulky,PromoteObjectOutsidePLAB,TenuringDistribution,MetaspaceChunkFreeListSummary,GCReferenceStatistics

# record NAME JDK SETTINGS MODE SECONDS OPTION...
record() {
	name=$1 jdk=$2 settings=$3 mode=$4 seconds=$5
	shift 5
	env -i "$jdk/bin/java" "$@" "-XX:StartFlightRecording=filename=raw.jfr,$settings" Shop "$mode" "$seconds"
	"$JDK21/bin/jfr" scrub --exclude-events "$private,$bulky" raw.jfr "$name.jfr"
	gzip -9 -n <"$name.jfr" >"$out/$name.jfr.gz"
}

for mode in lock alloc leak io healthy; do
	record "$mode" "$JDK21" settings=profile "$mode" 3 -Xmx128m -XX:+UseG1GC
done
cp "$out/lock.jfr.gz" "$out/../../assets/demos/shop.jfr.gz"

# both NAME JDK SETTINGS OPTION... records one run as a GC log too.
both() {
	name=$1 jdk=$2 settings=$3
	shift 3
	record "$name" "$jdk" "$settings" leak 1.5 "-Xlog:gc*,safepoint:$name.log" "$@"
	gzip -9 -n <"$name.log" >"$out/$name.log.gz"
}

both g1 "$JDK25" settings=profile,gc=all -Xmx32m -XX:+UseG1GC
both g1-11 "$JDK11" settings=profile -Xmx16m -XX:+UseG1GC
both parallel "$JDK11" settings=profile -Xmx32m -XX:+UseParallelGC
both serial "$JDK17" settings=default -Xmx32m -XX:+UseSerialGC
both zgc "$JDK21" settings=profile -Xmx64m -XX:+UseZGC
both shenandoah "$JDK17" settings=profile -Xmx64m -XX:+UseShenandoahGC

# Scrubbing rewrites a file. This one is as the JVM wrote it, flush by flush, and has only harmless events.
events=+shop.Request#enabled=true,+jdk.JavaMonitorEnter#enabled=true,+jdk.JavaMonitorEnter#stackTrace=true
events=$events,+jdk.JavaMonitorEnter#threshold=10ms
env -i "$JDK21/bin/java" "-XX:StartFlightRecording=filename=flushed.jfr,settings=none,$events" Shop lock 3
gzip -9 -n <flushed.jfr >"$out/flushed.jfr.gz"
