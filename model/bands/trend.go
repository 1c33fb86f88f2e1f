package bands

import (
	"math"
	"slices"

	"fermata/model"
)

// A trend is text, so that it shows in a terminal and a page too. Its characters are the eight rising blocks.
const (
	lowestBlock = '▁'
	blocks      = 8
)

// Trend makes a sparkline of some sizes, scaled to the greatest, for a column with KeyTrend.
func Trend(sizes []float64) model.Value {
	greatest := max(slices.Max(sizes), 1)
	line := make([]rune, len(sizes))
	for i, size := range sizes {
		line[i] = lowestBlock + rune(math.Round(size/greatest*(blocks-1)))
	}
	return model.Text(string(line))
}

// TrendHeights reads a sparkline back, as heights from 0 to 1.
func TrendHeights(line string) (heights []float64) {
	for _, block := range line {
		heights = append(heights, float64(block-lowestBlock)/(blocks-1))
	}
	return heights
}
