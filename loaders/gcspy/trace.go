package gcspy

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

// Of the charts of streams' totals, so many are offered and so many shown at first.
const maxCharts, shownCharts = 32, 3

func (d *decoder) Snapshot() *model.Trace {
	r := &d.run
	trace := &model.Trace{Format: "gcspy", Runtime: []string{"GCSpy"}, Duration: r.now, EventCount: int64(r.log.Len())}
	trace.Notices = d.notices.List()
	if r.name != "" {
		trace.Runtime = append(trace.Runtime, model.Printable(r.name))
	}
	if !r.described() {
		return trace
	}
	trace.Runs = []model.Run{{Range: trace.Extent()}}
	trace.HeapMap = r.heap.Snapshot()
	trace.Events = r.log.events(r.server)
	trace.Tracks = r.charts()
	if r.between.Len() > 0 {
		trace.Spans = model.Ready(new(r.between))
	}
	sections := r.sections()
	facts := func(context.Context, model.Range) ([]model.Section, error) { return sections, nil }
	trace.Sheets = []model.Sheet{{ID: "server", Tab: "server", Title: "Server", About: true, Facts: facts}}
	return trace
}

// charts draws each stream's total, with a line for every space that has a stream of that name.
func (r *run) charts() []model.Track {
	var tracks []model.Track
	for i, s := range r.spaces {
		for index, stream := range s.heap.Streams {
			series := s.totals[index].series
			if stream.Classes != nil || series.Len() == 0 {
				continue
			}
			at := slices.IndexFunc(tracks, func(track model.Track) bool { return track.Title == stream.Name })
			if at < 0 {
				at = len(tracks)
				if at == maxCharts {
					continue
				}
				tracks = append(tracks, model.Track{
					ID: "stream" + strconv.Itoa(at), Title: stream.Name, Note: "total", Hidden: at >= shownCharts,
					Shape: model.Chart{Unit: stream.Unit, Major: at == 0},
				})
			}
			chart := tracks[at].Shape.(model.Chart)
			chart.Layers = append(chart.Layers, model.Layer{Name: s.heap.Name, Tone: model.Category(i), Series: &series})
			tracks[at].Shape = chart
		}
	}
	return tracks
}

func (r *run) sections() []model.Section {
	about := model.Section{Title: "Server"}
	about.Add("Name", model.Text(r.name))
	about.Add("Time spent gathering data", model.Duration(r.gathering))
	for line := range strings.Lines(r.server.information) {
		about.Lines = append(about.Lines, model.Printable(strings.TrimRight(line, "\r\n")))
	}
	sections := []model.Section{about}
	if len(r.counts) > 0 {
		counts := model.Section{Title: "Events, sent or not"}
		for id, count := range r.counts[:min(len(r.counts), len(r.server.events))] {
			counts.Add(model.Printable(r.server.events[id]), model.Count(int(count)))
		}
		sections = append(sections, counts)
	}
	for _, s := range r.spaces {
		section := model.Section{Title: model.Printable(s.heap.Name)}
		section.Add("Driver", model.Text(s.driver))
		section.Add("Tiles", model.Count(s.heap.Tiles))
		section.Add("Each tile", model.Text(strings.TrimSpace(s.block)))
		sections = append(sections, section)
	}
	return sections
}
