#!/usr/bin/env bash
# Usage: dist.sh [linux] [windows] [headless]
# Builds the release files into dist/, on Debian or Ubuntu. With no argument it builds them all.
set -euo pipefail
cd "$(dirname "$0")/../../.."
umask 022

scripts=internal/tools/scripts
version=$(sed -n 's/^ *Version *= *"\(.*\)"/\1/p' FyneApp.toml)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist

# Usage: build OUTPUT [LINKER FLAGS]
build() {
	echo "Building $(basename "$1") for $(go env GOOS)/$(go env GOARCH)"
	go build -trimpath -ldflags "-s -w ${2:-}" -o "$1" .
}

copy_documents() {
	mkdir -p "$1"
	cp -r README.md docs "$1"
	cp CHANGELOG.md assets/licences.txt "$1"
	find . -maxdepth 1 -name 'LICENSE*' -exec cp {} "$1" \;
}

# Fills a folder that is laid out as /usr or ~/.local is.
fill_prefix() {
	local share=$1/share
	mkdir -p "$1/bin" "$share"/{man/man1,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
	CGO_ENABLED=1 build "$1/bin/fermata"
	install -Dm644 -t "$share/applications" $scripts/linux/fermata.desktop
	install -Dm644 -t "$share/mime/packages" $scripts/linux/fermata.xml
	install -Dm644 assets/icon.svg "$share/icons/hicolor/scalable/apps/fermata.svg"
	for size in 48 256; do
		mkdir -p "$share/icons/hicolor/${size}x$size/apps"
		convert assets/icon.png -resize ${size}x$size "$share/icons/hicolor/${size}x$size/apps/fermata.png"
	done
	"$1/bin/fermata" man "$share/man/man1"
	gzip -9n "$share"/man/man1/*.1
	"$1/bin/fermata" completion bash >"$share/bash-completion/completions/fermata"
	"$1/bin/fermata" completion zsh >"$share/zsh/vendor-completions/_fermata"
	"$1/bin/fermata" completion fish >"$share/fish/vendor_completions.d/fermata.fish"
	copy_documents "$share/doc/fermata"
}

linux() {
	$scripts/packages.sh build linux
	local name root=$stage/deb architecture libraries
	name=fermata-$version-linux-$(go env GOARCH)
	fill_prefix "$stage/$name"
	tar -C "$stage" --owner=0 --group=0 -czf "dist/$name.tar.gz" "$name"

	# dpkg-shlibdeps insists on a source package's control file.
	mkdir -p "$root/DEBIAN" "$stage/debian"
	touch "$stage/debian/control"
	mv "$stage/$name" "$root/usr"
	architecture=$(dpkg --print-architecture)
	libraries=$(cd "$stage" && dpkg-shlibdeps -O "$root/usr/bin/fermata" 2>/dev/null | sed 's/^shlibs:Depends=//')
	# GLFW loads the other X11 libraries while it runs, where dpkg-shlibdeps cannot see them.
	cat >"$root/DEBIAN/control" <<-END
		Package: fermata
		Version: $version
		Architecture: $architecture
		Maintainer: The Fermata authors
		Installed-Size: $(du -sk "$root/usr" | cut -f1)
		Depends: $libraries, libxcursor1, libxi6, libxinerama1, libxrandr2, libxxf86vm1
		Recommends: libgl1-mesa-dri
		Section: devel
		Priority: optional
		Description: viewer that shows why a Haskell, Java or Go program paused
		 Fermata draws what a program's threads and collector did over time, and names
		 the cause of a stall. It reads GHC eventlogs, JVM GC logs, Flight Recorder files
		 and Go traces, and also summarises, checks and compares them on the command line.
	END
	dpkg-deb --root-owner-group --build "$root" "dist/fermata_${version}_$architecture.deb"
}

# A Windows program has either a window or a console, so the zip holds one of each.
windows() {
	$scripts/packages.sh windows
	local name=fermata-$version-windows-amd64 mingw=x86_64-w64-mingw32
	copy_documents "$stage/$name"
	convert assets/icon.png -define icon:auto-resize=256,48,32,16 "$stage/icon.ico"
	echo "GLFW_ICON ICON \"$stage/icon.ico\"" | $mingw-windres -O coff -o "$stage/icon.o"
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$mingw-gcc \
		build "$stage/$name/fermata-window.exe" "-H=windowsgui -linkmode=external -extldflags=$stage/icon.o"
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 build "$stage/$name/fermata.exe"
	(cd "$stage" && zip -qr "$name.zip" "$name")
	mv "$stage/$name.zip" dist/
}

headless() {
	for os in linux darwin windows; do
		for arch in amd64 arm64; do
			GOOS=$os GOARCH=$arch CGO_ENABLED=0 build "dist/fermata-headless-$version-$os-$arch$(GOOS=$os go env GOEXE)"
		done
	done
}

[ $# -gt 0 ] || set -- linux windows headless
for part; do
	case $part in
	linux | windows | headless) $part ;;
	*) echo "dist.sh: the parts are linux, windows and headless, not $part" >&2 && exit 2 ;;
	esac
done
(cd dist && sha256sum fermata* >SHA256SUMS && ls -l)
