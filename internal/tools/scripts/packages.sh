#!/usr/bin/env bash
# Usage: packages.sh GROUP...
# Installs the system packages that the groups lack on Debian and Ubuntu, and names them elsewhere.
set -euo pipefail

debian_packages() {
	case $1 in
	build) echo gcc libc6-dev pkg-config libgl1-mesa-dev xorg-dev libxkbcommon-dev ;;
	window) echo libgl1-mesa-dri ;;
	test) echo xvfb xauth xdotool libgl1-mesa-dri imagemagick ;;
	haskell) echo ghc ghc-prof libghc-async-dev libghc-parallel-dev libghc-ghc-events-dev ;;
	viewers) echo bzip2 xz-utils zstd zip poppler-utils librsvg2-bin ;;
	bench) echo threadscope ;;
	linux) echo imagemagick dpkg-dev ;;
	windows) echo gcc-mingw-w64-x86-64 imagemagick zip ;;
	*) echo "packages.sh: no group is called $1" >&2 && return 2 ;;
	esac
}

# Without dpkg, a group counts as present when its programs and libraries are.
present() {
	case $1 in
	build) have cc && { [ "$(uname)" != Linux ] || pkg-config --exists gl x11 xcursor xrandr xinerama xi xxf86vm; } ;;
	window) true ;;
	test) [ "$(uname)" != Linux ] || have Xvfb xdotool import ;;
	haskell) have ghc ghc-events ;;
	viewers) have bzip2 xz zstd zip pdftocairo rsvg-convert ;;
	bench) have threadscope ;;
	linux) have convert dpkg-deb dpkg-shlibdeps ;;
	windows) have x86_64-w64-mingw32-gcc convert zip ;;
	esac
}

have() {
	for program; do command -v "$program" >/dev/null || return; done
}

name_packages() {
	echo "Packages for '$1' are missing. Debian calls them: $(debian_packages "$1")"
	[ "$1" != build ] || cat <<-END
		  Fedora:   sudo dnf install gcc mesa-libGL-devel libXcursor-devel libXrandr-devel libXinerama-devel libXi-devel libXxf86vm-devel
		  Arch:     sudo pacman -S gcc pkgconf mesa libxcursor libxrandr libxinerama libxi libxxf86vm
		  openSUSE: sudo zypper install gcc Mesa-libGL-devel libXcursor-devel libXrandr-devel libXinerama-devel libXi-devel libXxf86vm-devel
		  macOS:    xcode-select --install
	END
}

if ! have apt-get dpkg-query; then
	for group; do
		present "$group" 2>/dev/null && continue
		name_packages "$group" >&2
		# Tests and benchmarks skip what they have no programs for.
		case $group in build | linux | windows) exit 1 ;; esac
	done
	exit 0
fi

missing=()
for group; do
	packages=$(debian_packages "$group")
	for package in $packages; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
	done
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then
	have sudo || { echo "As root, run: apt-get install ${missing[*]}" >&2 && exit 1; }
	as_root=(sudo "${as_root[@]}")
fi
echo "Installing ${missing[*]}" >&2
# One unreachable repository fails the update, though the others may hold all that is needed.
"${as_root[@]}" apt-get update -qq >&2 || true
"${as_root[@]}" apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >&2
