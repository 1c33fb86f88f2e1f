#!/bin/sh
# Records testdata/go from the Go programs of the trial, at a fraction of their size. Use a quiet machine.
set -eu
cd "$(dirname "$0")/.."
out=$PWD/go
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
cp trial/common/work.go trial/practice/go/*.go "$work"
cd "$work"

# record NAME PROGRAM VARIABLE... keeps the trace, and the runtime's own figures beside it.
record() {
	name=$1 program=$2
	shift 2
	go build -trimpath -o "$program" "$program.go" work.go
	env -i GOMAXPROCS=2 "$@" "./$program" "$name.trace" >"$name.out"
	grep -v '^stop' "$name.out" >"$out/$name.txt"
	gzip -9 -n <"$name.trace" >"$out/$name.trace.gz"
}

record lock rates SCALE=60
record checkpoint journal
record unlocked journal SHAPE=unlocked
record ticker journal SHAPE=ticker
record garbage garbage SCALE=3
record explicit garbage SHAPE=tidy SCALE=10
record little garbage SHAPE=little SCALE=25
record leak watchers SCALE=50
record growth history SCALE=60
record queue thumbnails SCALE=70
record batch thumbnails SHAPE=batch SCALE=35
record http backend
record fast backend SHAPE=fast

# What the Go team's tool makes of the waits, in nanoseconds.
go tool trace -pprof=sync lock.trace >sync.pprof
go tool pprof -top -unit=ns -nodefraction=0 sync.pprof | awk '$NF == "sync.(*Mutex).Lock" { print "locked: " $4 }' >>"$out/lock.txt"
for name in garbage leak http; do
	go tool trace -pprof=sched "$name.trace" >sched.pprof
	go tool pprof -top -unit=ns sched.pprof | awk '$NF == "total" { print "sched: " $(NF-1) }' >>"$out/$name.txt"
done
