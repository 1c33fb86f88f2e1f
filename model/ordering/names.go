package ordering

import (
	"cmp"
	"strings"
)

// CompareNames orders names as people do, with p2 before p10.
func CompareNames(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		numberX, restX := cutNumber(x)
		numberY, restY := cutNumber(y)
		by := cmp.Compare(x[0], y[0])
		if len(restX) == len(x) || len(restY) == len(y) {
			restX, restY = x[1:], y[1:]
		} else {
			by = cmp.Or(cmp.Compare(len(numberX), len(numberY)), strings.Compare(numberX, numberY))
		}
		by = cmp.Or(by, cmp.Compare(min(len(restX), 1), min(len(restY), 1)))
		if by != 0 {
			return by
		}
		x, y = restX, restY
	}
	return strings.Compare(a, b)
}

// cutNumber returns the digits that text starts with, less any zeros in front, and what follows them.
func cutNumber(text string) (digits, rest string) {
	end := 0
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return strings.TrimLeft(text[:end], "0"), text[end:]
}
