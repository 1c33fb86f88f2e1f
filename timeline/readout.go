package timeline

import (
	"fermata/model"
)

// maxReadings keeps a readout of hundreds of lanes to what can be read.
const maxReadings = 48

// Readout says what each track holds at an instant: the inspector's view of the cursor.
func (s *Scene) Readout(t model.Time, dial Dial, step model.Time) []model.Section {
	sections, readings := []model.Section{{Title: "Cursor"}}, 0
	if !dial.Part.Trace.Untimed {
		sections[0].Add("At", model.Text(dial.Label(t, step)))
	}
	for _, track := range s.Tracks {
		title, facts := track.Group, read(track, t-track.Offset)
		if _, isChart := track.Shape.(model.Chart); isChart && len(facts) > 1 {
			title = track.Title
		}
		if len(facts) == 0 || readings > maxReadings {
			continue
		}
		into := 0
		if title != "" {
			if sections[len(sections)-1].Title != title {
				sections = append(sections, model.Section{Title: title})
			}
			into = len(sections) - 1
		}
		sections[into].Facts, readings = append(sections[into].Facts, facts...), readings+len(facts)
	}
	return sections
}

func read(track Track, t model.Time) []model.Fact {
	var readings model.Section
	open := func(list *model.Intervals) {
		for i := range list.Open(t + 1) {
			if readings.Add(list.KindAt(i).Name, model.Duration(list.LengthAt(i))); len(readings.Facts) > maxReadings {
				return
			}
		}
	}
	switch shape := track.Shape.(type) {
	case model.Band:
		if span, known := shape.Lane.At(t); known {
			b := band{Band: shape}
			text := b.label(span)
			if text == "" || span.State == 0 {
				text = b.stateName(span.State)
			}
			readings.Add(track.Title, model.Text(text))
		}
	case model.Pauses:
		open(shape.Intervals)
	case model.Bars:
		for _, row := range shape.Rows {
			open(row)
		}
	case model.Chart:
		if readings = (chart{shape}).values(model.Range{From: t, To: t}); len(readings.Facts) == 1 && len(shape.Layers) == 1 {
			readings.Facts[0].Name = track.Title
		}
	}
	return readings.Facts
}
