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
		row := hotspot.Gen0Row{
			Name: string(scan.TrimRight(name)), Total: scan.ReadNumber(scan.Following(text, "=")).Times(model.Second),
			Mean: milliseconds("avg ="),
		}
		if scan.Contains(name, "full_gcs") {
			row.Name = hotspot.FullGCRow
			row.Count = count(name)
		}
		row.Depth = hotspot.Gen0Depth(row.Name)
		g.Rows = append(slices.Clip(g.Rows), row)
	case len(g.Rows) > 0 && scan.Contains(text, "max ="):
		g.Rows = slices.Clone(g.Rows)
		row := &g.Rows[len(g.Rows)-1]
		row.Count = max(row.Count, count(scan.Following(text, "num =")))
		row.Deviation = milliseconds("dev =")
		row.Most = milliseconds("max =")
	}
}
