package jvm

import (
	"bytes"
	"slices"

	"fermata/model"
)

// gen0Block is the summary that -XX:+TraceGen0Time and -XX:+TraceGen1Time print at exit. Copies are unaffected by later
// reading.
type gen0Block struct {
	rows         []gen0Row
	young, mixed int
}

const fullGCRow = "Full GCs"

// gen0Row is one row of such a summary, be it the JVM's or ours.
type gen0Row struct {
	name            string
	depth           int
	total, mean     model.Time
	count           int // 0 if the row has only a total and a mean
	deviation, most model.Time
}

func (g *gen0Block) read(text []byte) {
	milliseconds := func(label string) model.Time { return readNumber(following(text, label)).times(model.Millisecond) }
	count := func(text []byte) int { return int(min(readNumber(text).value, 1<<30)) }
	const mostRows = 64
	switch {
	case starts(text, "ALL PAUSES"):
		*g = gen0Block{}
	case starts(text, "Young GC Pauses:"):
		g.young = count(following(text, ":"))
	case starts(text, "Mixed GC Pauses:"):
		g.mixed = count(following(text, ":"))
	case contains(text, "avg =") && len(g.rows) < mostRows:
		name, _, _ := bytes.Cut(text, []byte("="))
		row := gen0Row{name: string(trimRight(name)), total: readNumber(following(text, "=")).times(model.Second), mean: milliseconds("avg =")}
		if contains(name, "full_gcs") {
			row.name, row.count = fullGCRow, count(name)
		}
		row.depth = gen0Depth(row.name)
		g.rows = append(slices.Clip(g.rows), row)
	case len(g.rows) > 0 && contains(text, "max ="):
		g.rows = slices.Clone(g.rows)
		row := &g.rows[len(g.rows)-1]
		row.count, row.deviation, row.most = max(row.count, count(following(text, "num ="))), milliseconds("dev ="), milliseconds("max =")
	}
}

func gen0Depth(name string) int {
	switch name {
	case "Total", "Evacuation Pauses", "Stop World", "Yields", fullGCRow:
		return 0
	case "Root Region Scan Wait", "Parallel Time", "Clear CT", "Other":
		return 1
	}
	return 2
}
