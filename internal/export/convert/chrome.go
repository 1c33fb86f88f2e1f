package convert

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// maxRows is how many rows overlapping intervals are dealt into. Past that, the viewer is left to place them.
const maxRows = 32

// writeChrome writes the Trace Event Format. Each trace is a process, each lane or row of intervals a thread, and
// each series a counter.
func writeChrome(ctx context.Context, w io.Writer, parts []scenes.Part, r model.Range) error {
	out := newEventWriter(w)
	for _, part := range parts {
		trace := part.Trace
		out.startProcess(trace.Name, part.Offset)
		p := chromeProcess{out, part.Own(r)}
		p.intervals("Pauses", "pause", trace.Pauses)
		if analysis.StopsDiffer(trace) {
			p.intervals("Stops", "stop", &trace.Stops.List)
		}
		for _, track := range trace.Tracks {
			p.track(track)
		}
		spans, err := analysis.Spans(ctx, trace)
		if err != nil {
			return err
		}
		p.intervals("Spans", "span", spans)
		p.markers(trace.Markers)
	}
	return out.close()
}

// chromeProcess writes one trace. Its range is in that trace's own time.
type chromeProcess struct {
	*eventWriter
	within model.Range
}

// track passes over what only repeats other tracks, and what is read from the file on demand.
func (p chromeProcess) track(track model.Track) {
	title := track.Title
	if track.Group != "" {
		title = track.Group + " · " + title
	}
	switch shape := track.Shape.(type) {
	case model.Band:
		p.band(title, shape)
	case model.Pauses:
		if track.ID != analysis.PausesTrack {
			p.intervals(title, track.ID, shape.Intervals)
		}
	case model.Bars:
		for _, row := range shape.Rows {
			p.intervals(title, track.ID, row)
		}
	case model.Chart:
		p.chart(title, shape)
	}
}

func (p chromeProcess) band(title string, band model.Band) {
	p.startThread(title)
	for span := range band.Lane.Segments(p.within.From) {
		if span.From >= p.within.To || p.err != nil {
			return
		}
		if span.State == 0 {
			continue
		}
		state, label := band.Style.States[span.State-1].Name, ""
		if band.Style.Label != nil {
			label = band.Style.Label(span)
		}
		p.slice(span.Clip(p.within), cmp.Or(label, state), state, nil)
	}
}

func (p chromeProcess) intervals(title, category string, list *model.Intervals) {
	if list.Len() == 0 {
		return
	}
	arguments := make([][]byte, len(list.Kinds))
	for id, kind := range list.Kinds {
		if kind.Cause != "" || kind.Failure != "" || kind.Full {
			arguments[id] = marshal(kindArguments{kind.Cause, kind.Failure, kind.Full})
		}
	}
	for _, row := range list.Rows(maxRows) {
		p.startThread(title)
		write := p.slice
		if row.Overlaps() { // a thread's slices must nest
			write = p.asyncSlice
		}
		for _, member := range row.In(p.within) {
			write(member.Range, list.Kinds[member.Kind].Name, category, arguments[member.Kind])
			if p.err != nil {
				return
			}
		}
	}
}

type kindArguments struct {
	Cause   string `json:"cause,omitempty"`
	Failure string `json:"failure,omitempty"`
	Full    bool   `json:"full,omitempty"`
}

func (p chromeProcess) chart(title string, chart model.Chart) {
	for l, layer := range chart.Layers {
		arguments := fmt.Appendf(nil, "{%s:", marshal(cmp.Or(layer.Name, "value")))
		for i, j := layer.Series.Within(p.within); i < j && p.err == nil; i++ {
			if at, value := chart.Sample(l, i); !math.IsNaN(value) && !math.IsInf(value, 0) {
				p.counter(at, title, append(strconv.AppendFloat(arguments, value, 'f', -1, 64), '}'))
			}
		}
	}
}

func (p chromeProcess) markers(markers *model.Markers) {
	if markers == nil || markers.Times.Len() == 0 {
		return
	}
	p.startThread("Markers")
	times := &markers.Times
	for i, at := range times.Between(model.Search(times, p.within.From), model.Search(times, p.within.To)) {
		p.instant(at, markers.Name(i), "marker")
		if p.err != nil {
			return
		}
	}
}
