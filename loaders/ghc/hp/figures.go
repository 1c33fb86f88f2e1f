package hp

import (
	"slices"

	"fermata/model"
	"fermata/model/bands"
)

// figures sums up a range of a profile.
type figures struct {
	Samples int         `json:"samples"`
	Bands   int         `json:"bands"`
	Peak    int64       `json:"peak_bytes"`
	Largest []largeBand `json:"largest"`
}

type largeBand struct {
	Name   string `json:"name"`
	Peak   int64  `json:"peak_bytes"`
	Growth int64  `json:"growth_bytes"`
}

func figuresOf(h *bands.HeapProfile, r model.Range) figures {
	const most = 5
	l := bands.List(h, r)
	f := figures{Samples: l.To - l.From, Bands: len(l.Rows), Largest: []largeBand{}}
	if f.Samples > 0 {
		f.Peak = int64(slices.Max(h.Totals[l.From:l.To]))
	}
	for _, row := range l.Rows[:min(len(l.Rows), most)] {
		peak, _ := l.Peak(row)
		f.Largest = append(f.Largest, largeBand{h.Bands[row.Band].Name, int64(peak), int64(row.Growth())})
	}
	return f
}

// Key implements model.RuntimeStats.
func (figures) Key() string { return "heap_profile" }

// Sections implements model.RuntimeStats.
func (f figures) Sections() []model.Section {
	whole := model.Section{Title: "Heap profile"}
	whole.Add("Samples", model.Count(f.Samples))
	if f.Samples == 0 {
		return []model.Section{whole}
	}
	whole.Add("Bands", model.Count(f.Bands))
	whole.Add("Most live data", model.Bytes(f.Peak))
	largest := model.Section{Title: "The largest bands, at their peaks"}
	for _, band := range f.Largest {
		largest.Add(band.Name, model.Bytes(band.Peak))
	}
	return []model.Section{whole, largest}
}
