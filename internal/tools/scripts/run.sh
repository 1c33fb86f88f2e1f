#!/usr/bin/env bash
# Builds Fermata and opens a demo, or exports it where there is no display.
set -euo pipefail
cd "$(dirname "$0")/../../.."

command -v go >/dev/null || { echo "Fermata is built with Go: install it from https://go.dev/dl/" >&2 && exit 1; }

if [ "$(uname)" = Linux ] && [ -z "${DISPLAY:-}" ]; then
	make --no-print-directory headless
	bin/fermata-headless export assets/demos/server.eventlog -o bin/demo.png
	echo "There is no display, so the demo was exported to bin/demo.png instead of opened in a window."
	exit
fi

internal/tools/scripts/packages.sh build window
echo "Building. The first time takes a few minutes."
make --no-print-directory build
exec bin/fermata --demo server
