#!/usr/bin/env bash
# Writes assets/licences.txt: the licence notices of Go, and of every module and font in any build of the program.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../../.."

modules() {
	for os in linux darwin windows; do
		GOOS=$os CGO_ENABLED=1 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' .
	done | sort -u
}

# Usage: notice TITLE FILE. A text that several share is printed once.
declare -A printed
notice() {
	local sum
	sum=$(cksum <"$2")
	printf '======== %s ========\n\n' "$1"
	if [ -n "${printed[$sum]:-}" ]; then
		printf 'The same text as %s.\n\n' "${printed[$sum]}"
		return
	fi
	printed[$sum]=$1
	tr -d '\r' <"$2"
	echo
}

{
	printf 'Fermata holds the work of others, under these licences.\n\n'
	notice "Go and its standard library" "$(go env GOROOT)/LICENSE"
	notice "The Noto Sans fonts" assets/fonts/OFL.txt
	# Fyne has no file for this font. These facts are from the font's own table of names.
	printf '======== The EmojiOne Color font, in Fyne ========\n\n%s\n%s\n\n' \
		'Copyright 2016 Adobe Systems Incorporated. Emoji art supplied by EmojiOne (http://emojione.com/licensing),' \
		'under the Creative Commons Attribution 4.0 licence (CC BY 4.0).'
	while read -r module folder; do
		# Fonts and C libraries inside a module have notices of their own, in its folders.
		files=$(cd "$folder" && find . -type f -not -path '*/testdata/*' -not -name '*.go' \
			\( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
		[ -n "$files" ] || { echo "licences.sh: $module has no licence file" >&2 && exit 1; }
		while read -r file; do
			notice "$module: ${file#./}" "$folder/$file"
		done <<<"$files"
	done < <(modules)
} >assets/licences.txt
