package timeline

import (
	"slices"

	"fermata/model"
	"fermata/timeline/scenes"
)

// maxReadings keeps a readout of hundreds of lanes to what can be read.
const maxReadings = 48

// Readout says what each track holds at an instant: the inspector's view of the cursor.
func Readout(s *scenes.Scene, t model.Time, timeFormat scenes.TimeFormat, view model.Range) []model.Section {
	step := max(view.Length()/2000, 1)
	sections := []model.Section{{Title: "Cursor"}}
	readings := 0
	if !timeFormat.Part.Trace.Untimed {
		sections[0].Add("At", model.Text(timeFormat.Label(t, step)))
	}
	for _, track := range shortlist(s.InOrder(), view) {
		title := track.Group
		facts := read(track, t-track.Offset, view.Length())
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
		sections[into].Facts = append(sections[into].Facts, facts...)
		readings += len(facts)
	}
	return sections
}

func read(track scenes.Track, t, zoom model.Time) []model.Fact {
	var readings model.Section
	switch shape := track.Shape.(type) {
	case model.Band:
		if span, known := shape.Lane.At(t); known {
			b := band{states: states{LaneStyle: shape.Style}}
			text := b.label(span)
			if text == "" || span.State == 0 {
				text = b.stateName(span.State)
			}
			readings.Add(track.Title, model.Text(text))
		}
	case model.Pauses, model.Bars:
		readings.Facts = openAt(t, track.Intervals()...)
	case model.Chart:
		shape = shape.InView(model.Range{From: max(t-zoom/2, 0), To: max(t-zoom/2, 0) + zoom})
		readings.Facts, _ = chart{Chart: shape}.values(model.Range{From: t, To: t})
		if len(readings.Facts) == 1 && len(shape.Layers) == 1 {
			readings.Facts[0].Name = track.Title
		}
	}
	return readings.Facts
}

// openAt gives one fact for each name among the intervals in progress: the longest, and how many there are.
func openAt(t model.Time, lists ...*model.Intervals) (facts []model.Fact) {
	var counts []int
	for _, list := range lists {
		for i := range list.Open(t + 1) {
			name := list.KindAt(i).Name
			at := slices.IndexFunc(facts, func(fact model.Fact) bool { return fact.Name == name })
			if at < 0 && len(facts) > maxReadings {
				continue
			} else if at < 0 {
				at = len(facts)
				facts = append(facts, model.Fact{Name: name})
				counts = append(counts, 0)
			}
			counts[at]++
			facts[at].Value = model.UnitDuration.Of(max(facts[at].Value.Number, float64(list.LengthAt(i))))
		}
	}
	for at, count := range counts {
		if count > 1 {
			facts[at].Value.Text = "(longest of " + model.Count(count).String() + ")"
		}
	}
	return facts
}
