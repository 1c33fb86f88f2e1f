#!/bin/sh
# Records the eventlogs in testdata/ghc, each with the runtime's own figures, and the bundled demo.
# Needs GHC with its profiling libraries and the async, parallel and stm packages, and two idle cores.
# With names, it records only those.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
out=$root/testdata/ghc
wanted=" $* "
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
cd "$work"

# build PROGRAM SOURCE FLAG...
build() {
	program=$1 source=$2
	shift 2
	cp "$root/testdata/workloads/$source.hs" .
	[ -x "$program" ] || ghc -v0 -O -threaded -eventlog -rtsopts -outputdir "$program.o" "$@" "$source.hs" -o "$program"
}

# record NAME PROGRAM ARGUMENT RTS-FLAG...
record() {
	name=$1 program=$2 argument=$3
	shift 3
	case $wanted in "  " | *" $name "*) ;; *) return ;; esac
	case $program in
	Planted) build Planted Planted ;;
	Yielding) build Yielding Planted -fno-omit-yields ;;
	Freeze) build Freeze Freeze ;;
	Memory) build Memory Memory ;;
	Profiled) build Profiled Profiled -prof -fprof-auto ;;
	esac
	env -i "./$program" "$argument" +RTS -l "-s$name.stats" "$@" >/dev/null
	gzip -9n <"$program.eventlog" >"$out/$name.eventlog.gz"
	cp "$name.stats" "$out"
}

for name in lock lock-cured lone-lock convoy chan-batches stm-batches joins chan-pool stm-pool pipeline sleepers \
	polling-lock polling-cured quick-convoy polling-batches quick-batches sequential parallel black-hole tiny-sparks coarse-sparks fizzle; do
	record $name Planted $name -N2 -A4m -qg
done
record uneven Planted parallel -N3 -A4m -qg
record churn Planted churn
record churn-cured Planted churn -A32m
record long-list Planted long-list -N2
record long-list-cured Planted long-list -N2 -qg
record spin Planted spin -N2 -A4m -qg
record spin-cured Yielding spin -N2 -A4m -qg
record leak Planted leak -A8m -hT -i0.05
record plateau Planted plateau -A16m
record resize Planted resize -N2 -A4m
record spark-sizes Planted coarse-sparks -N2 -A4m -lf
record nonmoving Planted churn -A4m -xn -ln
record freeze-call Freeze call -N2 -A4m -qg
record freeze-loop Freeze loop -N2 -A4m
record profiled Profiled 12 -A4m -p -hc -i0.01
for name in kept-keys kept-buffers leak-then-idle full-cache naps; do
	record $name Memory $name -A4m
done
for name in long-nap restless-nap; do
	record $name Memory $name -A512m
done
record short-calls Memory short-calls -N2 -A4m -qg

case $wanted in "  " | *" demo "*)
	build Server Server
	env -i ./Server +RTS -N4 -l >/dev/null
	cp Server.eventlog "$root/assets/demos/server.eventlog"
	;;
esac
