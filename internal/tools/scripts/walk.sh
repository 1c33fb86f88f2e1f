#!/bin/bash
# Works the real window at random with xdotool, once for each source, and fails on a crash, a hang or any output.
# Usage: [SEED=1] [STEPS=300] internal/tools/scripts/walk.sh FERMATA SOURCE...
# The walk can type into the Open and Export forms, so Fermata is shut in: it has no network and no PATH, and sees only
# the system's libraries, the display and a copy of the source. Needs Linux, Xvfb, xdotool and unshare.
set -euo pipefail
fermata=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
width=1200 height=800
Xvfb -displayfd 3 -screen 0 1400x1000x24 -nolisten tcp -noreset 3>"$work/display" 2>/dev/null &
until [ -s "$work/display" ]; do sleep 0.1; done
DISPLAY=:$(cat "$work/display")
export DISPLAY

# shut_in runs in namespaces of its own, so its mounts end with it.
shut_in() {
	local root=$1 fermata=$2 source=$3 socket=/tmp/.X11-unix/X${DISPLAY#:}
	mount -t tmpfs none "$root"
	mkdir -p "$root"/{home,tmp/.X11-unix}
	for folder in /usr /lib /lib64 /etc/fonts; do
		mkdir -p "$root$folder" && mount --bind -o ro "$folder" "$root$folder"
	done
	touch "$root$socket" && mount --bind "$socket" "$root$socket"
	cp "$fermata" "$root/fermata" && cp -r "$source" "$root/home"
	exec env -i DISPLAY="$DISPLAY" HOME=/home PATH=/none "$(command -v unshare)" --root "$root" --wd /home \
		/fermata "$(basename "$source")"
}
export -f shut_in

keys=(w s a d f 0 comma period g m n p b e t i k r j u v o c x z h l 1 5 space less greater slash question
	bracketleft bracketright bracketright bracketright braceleft braceright braceright Up Down Down Left Right Home End
	Prior Next Return Return Tab Escape Escape Escape Escape F6 F9 F10 ctrl+{a,z,y,c,r,l,e,n,o})

step() {
	local here="mousemove $((RANDOM % width)) $((RANDOM % height))" there="mousemove $((RANDOM % width)) $((RANDOM % height))"
	local button=$((RANDOM % 5 ? 1 : 2))
	case $((RANDOM % 20)) in
	[0-5]) xdotool $here sleep 0.03 click 1 ;;
	6) xdotool $here sleep 0.03 click --repeat 2 --delay 40 1 ;;
	7) xdotool $here sleep 0.03 click 3 sleep 0.05 mousemove_relative 30 $((RANDOM % 250)) sleep 0.03 click 1 ;;
	8 | 9) xdotool $here sleep 0.03 mousedown $button mousemove_relative 9 9 sleep 0.03 $there sleep 0.03 mouseup $button ;;
	10 | 11) xdotool $here sleep 0.03 click --repeat $((1 + RANDOM % 12)) --delay 10 $((4 + RANDOM % 4)) ;;
	12) ((RANDOM % 4)) || resize $((640 + RANDOM % 760)) $((480 + RANDOM % 520)) ;;
	*) xdotool key "${keys[RANDOM % ${#keys[@]}]}" ;;
	esac
	sleep 0.04
}

resize() {
	width=$1 height=$2
	xdotool windowsize "$window" "$width" "$height" 2>/dev/null || true # the walk may have chosen Quit
}

is_running() { kill -0 "$program" 2>/dev/null; }

failures=0
RANDOM=${SEED:-1}
mkdir "$work/root"
for source; do
	unshare --map-root-user --mount --net bash -ec 'shut_in "$@"' - "$work/root" "$fermata" "$source" &>"$work/output" &
	program=$!
	window=$(timeout 60 xdotool search --sync --onlyvisible --name '. Fermata$') || { cat "$work/output" && exit 1; }
	xdotool windowmove "$window" 0 0 windowfocus "$window"
	resize 1200 800
	for ((steps = 0; steps < ${STEPS:-300}; steps++)); do
		is_running || break
		step
	done
	for _ in {1..30}; do
		is_running || break
		xdotool key Escape key ctrl+q sleep 1
	done
	! is_running || kill -QUIT "$program" # it hangs, and Go prints where
	status=0
	wait "$program" || status=$?
	echo "$source: $steps steps, status $status"
	if [ "$status" != 0 ] || [ -s "$work/output" ]; then
		cat "$work/output"
		failures=$((failures + 1))
	fi
done
[ "$failures" = 0 ]
