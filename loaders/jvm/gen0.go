package jvm

import (
	"bytes"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

func readGen0Line(g *hotspot.Gen0Block, text []byte) {
	milliseconds := func(label string) model.Time {
		return scan.ReadNumber(scan.Following(text, label)).Times(model.Millisecond)
	}
	count := func(text []byte) int { return int(min(scan.ReadNumber(text).Value, 1<<30)) }
	const mostRows = 64
	switch {
	case scan.Starts(text, "ALL PAUSES"):
		*g = hotspot.Gen0Block{}
	case scan.Starts(text, "Young GC Pauses:"):
		g.Young = count(scan.Following(text, ":"))
	case scan.Starts(text, "Mixed GC Pauses:"):
		g.Mixed = count(scan.Following(text, ":"))
	case scan.Contains(text, "avg =") && len(g.Rows) < mostRows:
		name, _, _ := bytes.Cut(text, []byte("="))
		row := hotspot.NewGen0Row(string(scan.TrimRight(name)))
		if scan.Contains(name, "full_gcs") {
			row = hotspot.NewGen0Row("full_gcs")
			row.Count = count(name)
		}
		row.Total = scan.ReadNumber(scan.Following(text, "=")).Times(model.Second)
		row.Mean = milliseconds("avg =")
		g.Rows = append(slices.Clip(g.Rows), row)
	case len(g.Rows) > 0 && scan.Contains(text, "max ="):
		g.Rows = slices.Clone(g.Rows)
		row := &g.Rows[len(g.Rows)-1]
		row.Count = max(row.Count, count(scan.Following(text, "num =")))
		row.Deviation = milliseconds("dev =")
		row.Most = milliseconds("max =")
	}
}
