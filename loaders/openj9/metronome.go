package openj9

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// summary is what Metronome logs of its many short pauses, the quanta, about once a second. It does not say when
// each was, so they are never among a trace's pauses.
type summary struct {
	id, offset int64
	stamp, end model.Time // on the wall clock, and on the axis
	phase      string
	count      int64
	mean, most model.Time
}

func (s *summary) total() float64 { return float64(s.count) * float64(s.mean) }

func (b *builder) applyMetronome(t *tag) {
	d := &b.draft
	switch {
	case t.element == quantumCount:
		b.beat.count = t.number
	case t.element == quanta:
		b.addSummary(t)
	case d.collection != typeSynchronous:
	case t.element == syncReason:
		d.cause, d.to = systemCause(t.word), t.to
	case t.element == syncDuration:
		d.length, d.to = t.length, t.to
	case t.element == freeDelta:
		d.freeBefore, d.freeAfter, d.to = t.number, t.free, t.to
		b.closeSynchronous()
	}
}

func (b *builder) addSummary(t *tag) {
	s := b.beat
	b.beat = summary{}
	s.phase, s.mean, s.most = t.word, t.times[meanTime], t.times[maxTime]
	s.count = max(s.count, t.number)
	if s.stamp == 0 || s.count <= 0 || s.mean == absent || s.most == absent {
		b.lose(b.line, "a summary of quanta is cut or damaged, and is not counted")
		return
	}
	b.closeSynchronous()
	s.end = max(b.place(moment{id: s.id, stamp: s.stamp, interval: absent, line: b.line}), b.run.To)
	b.run.To = s.end
	b.run.NoteCollector(hotspot.Metronome)
	b.summaries.Append(s)
	b.checkLimits()
}

// openSynchronous starts the one long pause in which Metronome finishes a cycle when it has to.
func (b *builder) openSynchronous(t *tag) {
	d := &b.draft
	if !d.isOpen || d.standsAlone {
		b.open(t)
		d.standsAlone, d.idStep, d.interval, d.to = true, 0, absent, t.to
	}
	d.collection = typeSynchronous
}

// closeSynchronous adds such a pause, unless it lies in an exclusive access, whose end does that.
func (b *builder) closeSynchronous() {
	d := &b.draft
	if !d.standsAlone {
		return
	}
	limit := b.run.HeapLimit // Metronome's heap does not grow
	if d.freeAfter > 0 && d.freeBefore != absent && limit >= float64(max(d.freeBefore, d.freeAfter)) {
		d.before.heap = space{float32(limit) - float32(d.freeBefore), float32(limit)}
		d.after.heap = space{float32(limit) - float32(d.freeAfter), float32(limit)}
	}
	b.close(&tag{length: d.length, to: d.to, id: absent})
}

// addQuanta gives a trace Metronome's summaries, and keeps its few real pauses from passing for all.
func (l *log) addQuanta(trace *model.Trace) {
	if l.Pauses.Len() == 0 {
		trace.Pauses, trace.Stops = nil, nil
		trace.Tracks = slices.DeleteFunc(trace.Tracks, func(track model.Track) bool {
			_, isPauses := track.Shape.(model.Pauses)
			return isPauses
		})
	}
	trace.Hints = append(trace.Hints, model.Hint{
		Feature: model.PausesFeature, Advice: "Metronome cannot log each quantum; -Xgc:verbosegcCycleTime=MS sums up fewer",
	})
	if l.summaries.Len() == 0 {
		return
	}
	var longest, mean model.Series
	var all summary
	var total float64
	for _, s := range l.summaries.Between(0, l.summaries.Len()) {
		longest.Append(s.end, float64(s.most))
		mean.Append(s.end, float64(s.mean))
		all.count += s.count
		all.most = max(all.most, s.most)
		total += s.total()
	}
	longest.Linear, mean.Linear = l.summaries.Len() > 1, l.summaries.Len() > 1
	trace.Tracks = append(trace.Tracks, model.Track{
		ID: quantaTrack, Title: "Quanta", Note: "by summary", Shape: model.Chart{
			Unit: model.UnitDuration, Major: true, Layers: []model.Layer{
				{Name: "longest", Tone: model.ToneFull, Style: model.Line, Series: &longest},
				{Name: "mean", Tone: model.ToneYoung, Style: model.Line, Series: &mean},
			},
		},
	})
	sheet := model.Sheet{ID: "quanta", Tab: "quanta", Title: "Summaries", Table: l.quantaTable}
	trace.Sheets = slices.Insert(trace.Sheets, 0, sheet)
	trace.Notices = append(trace.Notices, model.Notice{Message: fmt.Sprintf(
		"Metronome only sums up its quanta, so they are in no pause figure: %s took %s in all and %s at most",
		model.Count(all.count), model.UnitDuration.Of(min(total, hotspot.LongestTime)), all.most)})
}

const quantaTrack = "quanta"

// summariesIn returns the indexes of the summaries that end in r.
func (l *log) summariesIn(r model.Range) (first, end int) {
	search := func(at model.Time) int {
		return sort.Search(l.summaries.Len(), func(i int) bool { return l.summaries.At(i).end >= at })
	}
	return search(r.From), search(r.To)
}

func (l *log) quantaTable(_ context.Context, r model.Range) (*model.Table, error) {
	var rows []model.Row
	for _, s := range l.summaries.Between(l.summariesIn(r)) {
		rows = append(rows, model.Row{Place: model.Range{From: s.end, To: s.end}, Cells: []model.Value{
			model.Instant(s.end), model.Text(s.phase), model.Count(s.count), model.UnitDuration.Of(s.total()),
			model.Duration(s.mean), model.Duration(s.most),
		}})
	}
	return model.NewTable([]model.Heading{
		{Title: "Up to", Unit: model.UnitInstant}, {Title: "Phase"}, {Title: "Quanta", Unit: model.UnitCount},
		{Title: "Total", Unit: model.UnitDuration}, {Title: "Mean", Unit: model.UnitDuration},
		{Title: "Max", Unit: model.UnitDuration},
	}, rows), nil
}
