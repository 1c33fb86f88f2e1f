#!/bin/bash
# Takes the pictures in docs/images, by working the real window under Xvfb and by exporting.
# Usage: internal/tools/scripts/screenshots.sh [FERMATA]
# Needs Xvfb, xdotool, ImageMagick, pngquant, pandoc (or its path in PANDOC), and GHC with the package parallel.
# On a busy machine, raise PAUSE.
set -euo pipefail
fermata=$(realpath "${1:-.}")
cd "$(dirname "$0")/../../.."
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
if [ $# = 0 ]; then
	fermata=$work/fermata
	go build -o "$fermata" .
fi
ghc -v0 -O -threaded -eventlog -rtsopts -outputdir "$work" -o "$work/Sparks" testdata/workloads/Sparks.hs
(cd "$work" && ./Sparks +RTS -N2 -qg -l >/dev/null)
(manual=$PWD/docs && cd "$work" && "${PANDOC:-pandoc}" "$manual"/*.md --quiet -s -o manual.html +RTS -l -hT -i0.05)

Xvfb -displayfd 3 -screen 0 1600x1000x24 -nolisten tcp 3>"$work/display" 2>/dev/null &
until [ -s "$work/display" ]; do sleep 0.1; done
DISPLAY=:$(cat "$work/display")
export DISPLAY XDG_CONFIG_HOME=$work/config FYNE_SCALE=1

settle() { sleep "${PAUSE:-0.7}"; }
keys() { for key; do xdotool key "$key" && settle; done; }
click() { xdotool mousemove "$1" "$2" && settle && xdotool click 1 && settle; }
go_to() { keys g && xdotool type "$1" && keys Return; }

open() {
	rm -rf "$XDG_CONFIG_HOME"
	"$fermata" "$@" &
	program=$!
	window=$(timeout 60 xdotool search --sync --onlyvisible --name Fermata)
	xdotool windowmove "$window" 0 0 windowfocus "$window" mousemove 900 18
	settle && settle && settle
}

close() { kill "$program" && wait "$program" || true; }

shrink() { pngquant --nofs --quality 60-98 --speed 1 --strip - >"docs/images/$1.png"; }

picture() {
	xdotool mousemove 900 18 && settle && settle
	import -silent -window "$window" png:- | shrink "$1"
}

open --demo server --theme dark
click 1034 646
picture window
keys Escape bracketright bracketright bracketright bracketright bracketright braceright
click 60 695
picture haskell-request
close

open "$work/Sparks.eventlog" --theme light
keys bracketright bracketright bracketright bracketright bracketright braceright
picture haskell-sparks
close

open --demo leak --theme light
picture jvm-findings
click 1316 367
keys f bracketright bracketright bracketright bracketright bracketright
picture jvm-full-gc
keys Escape Home bracketleft bracketleft bracketleft
go_to 3.9s
picture jvm-heap-map
close

open "$work/pandoc.eventlog" --theme dark
keys bracketright bracketright
picture heap-profile
close

heap() { "$fermata" export assets/demos/leak.log.gz --theme light "$@"; }
heap --view heap --at 1s --set "layout=before and after" --width 1000 --height 260 -o "$work/pause.png"
shrink heap-pause <"$work/pause.png"
heap --view heap-history --width 1000 --height 420 -o "$work/history.png"
shrink heap-history <"$work/history.png"
heap --to 4s --width 800 --height 260 -o docs/images/heap-leak.gif
