package report

import (
	"regexp"

	"fermata/model"
)

// piece is a stretch of advice: a flag to type, which a browser must not break at its hyphen, or the words around one.
type piece struct {
	Text string
	Flag bool
}

var flagInProse = regexp.MustCompile(`(?:^|[ (])((?:--?|\+)[A-Za-z](?:\S*[^\s.,;:)])?)`)

func pieces(advice string) []piece {
	advice = model.Printable(advice)
	var all []piece
	done := 0
	for _, match := range flagInProse.FindAllStringSubmatchIndex(advice, -1) {
		from, to := match[2], match[3]
		all = append(all, piece{advice[done:from], false}, piece{advice[from:to], true})
		done = to
	}
	return append(all, piece{advice[done:], false})
}
