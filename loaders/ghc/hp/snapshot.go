package hp

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/decode"
	"fermata/loaders/ghc/heapprofile"
	"fermata/loaders/ghc/rules"
	"fermata/model"
	"fermata/model/bands"
)

// stackNumber starts the label of a cost-centre stack or a retainer set.
var stackNumber = regexp.MustCompile(`^\(\d+\)\s*`)

// Snapshot implements decode.Decoder.
func (d *decoder) Snapshot() *model.Trace {
	job := d.secrets.Line(unquoted(d.job))
	flags := runtimeFlags(job)
	h := d.profile(flags)
	t := &model.Trace{
		Format: "ghc-hp", Runtime: []string{strings.TrimSpace("GHC heap profile " + h.Breakdown), "CPU time without GC"},
		Duration: d.end + 1, EventCount: d.samples, Notices: d.notices.List(), Flags: flags, HeapProfile: bands.Held(model.Ready(h)),
		Rules: rules.ForProfile(h),
		Hints: []model.Hint{{Feature: model.PausesFeature, Advice: "Add -l to the +RTS options, and open the eventlog."}},
	}
	t.Runs = []model.Run{{Range: t.Extent()}}
	t.Tracks = []model.Track{totalTrack(h)}
	t.TrackSources = []model.TrackSource{bands.TrackSource(bands.Of(t), t.Duration, true)}
	t.RuntimeStats = func(_ context.Context, r model.Range) (model.RuntimeStats, error) { return figuresOf(h, r), nil }
	t.Memory = func(r model.Range) (memory model.Memory) {
		i, j := h.Within(r)
		if i < j {
			memory.Live = model.Bytes(slices.Max(h.Totals[i:j]))
		}
		return memory
	}
	if d.marks.Len() > 0 {
		t.Markers = &model.Markers{Times: d.marks, Name: func(i int) string { return "Mark " + strconv.Itoa(i+1) }}
	}
	about := model.Section{Title: "Process"}
	about.Add("Command", model.Text(job))
	about.Add("Started", model.Text(decode.Name(d.date)))
	facts := func(context.Context, model.Range) ([]model.Section, error) { return []model.Section{about}, nil }
	process := model.Sheet{ID: "process", Tab: model.TabProcess, Title: "Process", About: true, Facts: facts}
	t.Sheets = append(bands.Sheets(bands.Of(t)), process)
	return t
}

// totalTrack gives the overview its shape. It is hidden, since the top edge of the bands shows the same.
func totalTrack(h *bands.HeapProfile) model.Track {
	total := &model.Series{Linear: true}
	for census, at := range h.Times {
		total.Append(at, h.Totals[census])
	}
	layer := model.Layer{Name: "live data", Tone: model.ToneLive, Series: total}
	chart := model.Chart{Unit: model.UnitBytes, Layers: []model.Layer{layer}}
	return model.Track{ID: "heap", Title: "Heap", Hidden: true, Shape: chart}
}

// runtimeFlags finds them at the end of the JOB line, where only a profiling build puts them.
func runtimeFlags(job string) []string {
	words := strings.Fields(job)
	for i, word := range slices.Backward(words) {
		if word == "+RTS" {
			return words[i+1:]
		}
	}
	return nil
}

func (d *decoder) profile(flags []string) *bands.HeapProfile {
	var breakdown heapprofile.Breakdown
	for _, flag := range flags {
		if asked := heapprofile.AskedFor(flag); asked != 0 {
			breakdown = asked
		}
	}
	if breakdown == 0 && slices.Contains(d.labels, "TSO") && len(flags) == 0 {
		breakdown = heapprofile.ByClosureType
	}
	named := make([]bands.HeapBand, len(d.labels))
	for i, label := range d.labels {
		if strings.HasPrefix(label, "(") {
			label = stackNumber.ReplaceAllString(label, "")
		}
		named[i] = breakdown.Band(decode.Name(label))
	}
	return breakdown.Finish(&d.censuses, named)
}
