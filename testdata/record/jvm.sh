#!/bin/bash
# Records the GC logs in testdata/jvm, or those whose names match a pattern.
# Usage: JDK8=DIR JDK11=DIR JDK17=DIR JDK21=DIR JDK25=DIR testdata/record/jvm.sh [PATTERN]
# The logs of problems depend on timing: record on an idle machine, and run the tests of loaders/jvm afterwards.
set -eu
testdata=$(cd "$(dirname "$0")/.." && pwd)
pattern=${1:-*}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p "$testdata/jvm"
"$JDK8/bin/javac" -d . "$testdata"/workloads/{Leak,Suffer,Troubles}.java

# record NAME RELEASE ARGUMENT... keeps the JVM's standard output, which holds the log.
record() {
	local name=$1 home=JDK$2
	shift 2
	# shellcheck disable=SC2053
	[[ $name == $pattern ]] || return 0
	${launcher:-} "${!home}/bin/java" -XX:ParallelGCThreads=2 "$@" | gzip -9n >"$testdata/jvm/$name.log.gz"
}

details=(-XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:/dev/stdout)
stops=(-XX:+PrintGCApplicationStoppedTime -XX:+PrintGCApplicationConcurrentTime -XX:+PrintTenuringDistribution)
g1=(-XX:+UseG1GC -Xmx64m)
all='-Xlog:gc*,safepoint'

# Dialects.
record 8-g1 8 "${g1[@]}" "${details[@]}" "${stops[@]}" -XX:+TraceGen0Time -XX:+TraceGen1Time Leak 270
record 8-g1-plain 8 "${g1[@]}" -verbose:gc Leak 270
record 8-g1-finest 8 "${g1[@]}" "${details[@]}" -XX:+UnlockExperimentalVMOptions -XX:G1LogLevel=finest -XX:+TraceGen0Time Leak 40
record 8-g1-one-thread 8 "${g1[@]}" "${details[@]}" -XX:ParallelGCThreads=1 -XX:+TraceGen0Time Leak 40
record 8-g1-noisy 8 "${g1[@]}" "${details[@]}" "${stops[@]}" -XX:+PrintGCID -XX:+PrintReferenceGC -XX:+PrintAdaptiveSizePolicy \
	-XX:+PrintHeapAtGC -XX:+UseStringDeduplication -XX:+PrintStringDeduplicationStatistics -XX:+PrintTLAB \
	-XX:+PrintClassHistogramBeforeFullGC -XX:+UnlockDiagnosticVMOptions -XX:+G1SummarizeRSetStats -XX:G1SummarizeRSetStatsPeriod=20 \
	-Xmx256m Leak 102
record 8-serial 8 -XX:+UseSerialGC -Xmx48m "${details[@]}" "${stops[@]}" Leak 150
record 8-parallel 8 -XX:+UseParallelGC -Xmx64m "${details[@]}" "${stops[@]}" -XX:+PrintAdaptiveSizePolicy Leak 120
record 8-cms 8 -XX:+UseConcMarkSweepGC -Xmx48m "${details[@]}" "${stops[@]}" -XX:+CMSScavengeBeforeRemark -XX:PrintFLSStatistics=1 Leak 150
record 11-cms 11 -XX:+UseConcMarkSweepGC -Xmx48m "$all" Leak 150
record 11-serial 11 -XX:+UseSerialGC -Xmx48m "$all" Leak 150
record 11-serial-plain 11 -XX:+UseSerialGC -Xmx48m -Xlog:gc Leak 150
for release in 11 17 21 25; do
	record $release-g1 $release "${g1[@]}" "$all,gc+age=trace:stdout:time,uptime,level,tags" Leak 290
	record $release-g1-trace $release "${g1[@]}" "$all,gc+phases*=trace" Leak 22
done
record 21-g1-decorated 21 "${g1[@]}" "$all:stdout:time,utctime,uptime,timemillis,uptimemillis,timenanos,uptimenanos,pid,tid,level,tags" Leak 40
record 25-serial 25 -XX:+UseSerialGC -Xmx64m "$all" Leak 150
record 25-parallel 25 -XX:+UseParallelGC -Xmx64m "$all" Leak 150
record 21-zgc 21 -XX:+UseZGC -Xmx64m "$all,gc+phases=trace" Leak 40
record 25-zgc 25 -XX:+UseZGC -Xmx64m "$all" Leak 105
record 25-shenandoah 25 -XX:+UseShenandoahGC -Xmx64m "$all,gc+stats=off" Leak 110

# Healthy programs.
record calm-g1 21 -XX:+UseG1GC -Xmx256m "$all" Troubles calm 300
record calm-8 8 -XX:+UseG1GC -Xmx256m "${details[@]}" "${stops[@]}" Troubles calm 300
record calm-parallel 21 -XX:+UseParallelGC -Xmx256m "$all" Troubles calm 300
record calm-zgc 25 -XX:+UseZGC -Xmx512m "$all" Troubles calm 300
record cache-g1 21 -XX:+UseG1GC -Xmx112m -Xmn16m "$all" Troubles cache 800
record cache-serial 21 -XX:+UseSerialGC -Xmx64m "$all" Troubles cache 800
record warm 21 -XX:+UseSerialGC -Xmx512m -Xms16m -Xlog:gc,gc+init Troubles warm 450

# Problems, each followed by the same program after taking the advice.
pair() {
	local name=$1 release=$2 remedy=$3
	shift 3
	record "$name" "$release" "$@"
	# shellcheck disable=SC2086
	record "$name-cured" "$release" "${@:1:$#-3}" $remedy "${@: -3}"
}
pair tight 21 -Xmx256m "${g1[@]}" -Xlog:gc,gc+init Troubles tight 150
pair explicit 21 -XX:+ExplicitGCInvokesConcurrent -XX:+UseG1GC -Xmx256m -Xlog:gc Troubles explicit 6
pair humongous 21 -XX:G1HeapRegionSize=2m "${g1[@]}" -Xlog:gc,gc+init,gc+humongous=debug Troubles humongous 400
pair classes 21 -XX:MetaspaceSize=128m -XX:+UseG1GC -Xmx1g -Xmn512m -XX:MetaspaceSize=1m -Xlog:gc,gc+metaspace Troubles classes 1200
pair late 21 -XX:InitiatingHeapOccupancyPercent=30 -XX:+UseG1GC -Xmx96m -Xmn8m -XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=99 \
	-Xlog:gc Troubles queue 200
pair promotion 21 -Xmn192m -XX:+UseSerialGC -Xmx256m -XX:NewRatio=8 -Xms40m -Xmn6m -Xlog:gc,gc+heap Troubles queue 200
pair overhead 21 -Xmn128m -XX:+UseG1GC -Xmx256m -Xmn3m -Xlog:gc Troubles busy 400
pair target 21 -XX:MaxGCPauseMillis=200 -XX:+UseG1GC -Xmx256m -XX:MaxGCPauseMillis=2 -Xmn32m '-Xlog:gc*,gc+phases=debug' Troubles queue 150
pair loop 8 -XX:+UseCountedLoopSafepoints -XX:+UseSerialGC -Xmx64m -XX:-TieredCompilation "${details[@]}" "${stops[@]}" Troubles loop 60
pair stall 25 -Xmx1g -XX:+UseZGC -Xmx48m -Xlog:gc,gc+init,gc+phases Troubles busy 100
pair failure 8 -Xmx128m -XX:+UseConcMarkSweepGC -Xmx32m -XX:+PrintGCDetails -XX:+PrintGCTimeStamps Troubles warm 120
record hoard 21 -XX:+UseSerialGC -Xmx112m -Xms16m -Xlog:gc,gc+init Troubles hoard 400
record hoard-cured 21 -XX:+UseSerialGC -Xmx112m -Xms16m -Xlog:gc,gc+init Troubles bounded 400
workers=(-XX:+UseG1GC -Xmx512m -Xms512m -Xmn64m -XX:+PrintGCDetails -XX:+PrintGCTimeStamps)
record list 8 "${workers[@]}" Troubles list 12
record list-cured 8 "${workers[@]}" Troubles arrays 12

# Stops that are not pauses, and the JVM's own count of what was allocated.
record dump 21 "${g1[@]}" -Xlog:gc,safepoint Suffer dump 100000
record alloc-17-zgc 17 -XX:+UseZGC -Xmx96m "$all" Suffer alloc 800000
record alloc-25-zgc 25 -XX:+UseZGC -Xmx128m "$all" Suffer alloc 800000
record alloc-25-shenandoah 25 -XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational -Xmx96m "$all" Suffer alloc 600000

# Starved of CPU by a busy loop on the same core.
if [[ starved == $pattern ]]; then
	taskset -c 0 timeout 60 sh -c 'while :; do :; done' &
	launcher='taskset -c 0 nice -n 10' record starved 21 -XX:+UseSerialGC -Xmx256m -Xlog:gc,gc+cpu Troubles arrays 5
	kill $!
fi

# Kept waiting by a second log, which goes to a slow reader.
slowly() { while [[ $(dd bs=64k count=1 status=none | wc -c) != 0 ]]; do sleep 0.5; done; }
blocked=(-XX:+UseG1GC -Xmx256m -Xmn8m '-Xlog:gc,gc+cpu,gc+init' '-Xlog:gc*=debug:stderr')
record blocked 21 "${blocked[@]}" Troubles calm 100 2> >(slowly)
record blocked-cured 21 "${blocked[@]}" -Xlog:async Troubles calm 100 2> >(slowly)
