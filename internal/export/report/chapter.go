package report

import (
	"cmp"
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// picturedFindings is how many findings come with a picture of their evidence.
const picturedFindings = 3

// chapter is all about one trace.
type chapter struct {
	*model.Trace
	within     model.Range // in the trace's own time
	timeFormat scenes.TimeFormat

	Anchor     string
	Outline    []string
	Headlines  []fact
	Partial    bool // a notice may have affected the figures
	Findings   []finding
	NoFindings string
	Timeline   *illustration
	Figures    []*illustration
	Sections   []section
	Tables     []*sheet
}

type finding struct {
	model.Finding
	Where   string
	Open    bool // the picture shows without a click
	Picture *illustration
}

func anchor(part int) string { return fmt.Sprintf("t%d", part+1) }

// chapter leaves out pictures and tables unless it is to be full.
func (b builder) chapter(index int, full bool) *chapter {
	part := b.Scene.Parts[index]
	c := &chapter{Trace: part.Trace, within: part.Own(b.Range), Anchor: anchor(index)}
	c.timeFormat = scenes.TimeFormat{Clock: b.Clock, Part: scenes.Part{Trace: c.Trace}}
	c.Outline = analysis.Outline(c.Trace, c.within)
	if period := c.timeFormat.Period(c.within); period != "" {
		c.Outline = append(c.Outline, period)
	}
	c.Headlines = c.headlines()
	c.Partial = slices.ContainsFunc(c.Notices, func(n model.Notice) bool { return !n.Harmless })
	c.NoFindings = analysis.NoFindings(c.Trace)
	if !full {
		b.jobs.Go(func() error { return b.addFindings(c, nil) })
		return c
	}
	scene := b.Scene.Alone(index)
	b.jobs.Go(func() error { return b.addFindings(c, scene) })
	b.jobs.Go(func() error {
		summary, err := analysis.Summary(b.ctx, c.Trace, c.within)
		c.Sections = sections(c.timeFormat, summary)
		return err
	})
	c.Timeline = b.timeline(scene, c.within, "Timeline")
	b.addFigures(c)
	// The sheets start last, since several may fill all the places for jobs while they wait for one index.
	for _, source := range c.Sheets {
		c.Tables = append(c.Tables, b.sheet(c, source))
	}
	return c
}

// headlines are the few figures that people ask for first.
func (c *chapter) headlines() []fact {
	var top model.Section
	if !c.Untimed {
		top.Add("Length", model.Duration(c.within.Clip(c.Extent()).Length()))
	}
	if throughput, known := analysis.ThroughputValue(c.Trace, c.within); known {
		top.Add("Throughput", throughput)
	}
	if c.Stops.Len() > 0 {
		stats := analysis.Measure(&c.Stops.List, c.within)
		top.Add("Stops", model.Count(stats.Count))
		if stats.Count > 0 {
			top.Add("Time stopped", model.Duration(c.Stops.Parts(c.within).Total()))
			top.Add("99th percentile", model.Duration(stats.P99))
			top.Add("Longest stop", model.Duration(stats.Max))
		}
	} else {
		top.Add("Events", model.Count(c.EventCount))
	}
	return facts(c.timeFormat, top.Facts)
}

// addFindings draws no pictures if it is given no scene.
func (b builder) addFindings(c *chapter, scene *scenes.Scene) error {
	found, err := analysis.Findings(b.ctx, c.Trace, c.within, b.Thresholds)
	if err != nil {
		return err
	}
	c.Findings = make([]finding, len(found))
	var pictured []model.Range
	for i := range found {
		f := &c.Findings[i]
		f.Finding = found[i]
		evidence := f.Evidence.Clip(c.Extent())
		// Evidence that is most of the trace is already in the picture of the timeline.
		if c.Untimed || evidence.Length() == 0 || evidence.Length() > c.Duration/2 {
			continue
		}
		step := evidence.Length() / 100
		elapsed := c.timeFormat.Label(evidence.From, step) + " to " + c.timeFormat.Label(evidence.To, step)
		f.Where = cmp.Or(c.timeFormat.Period(evidence), elapsed)
		if scene == nil || len(pictured) == picturedFindings || slices.Contains(pictured, evidence) {
			continue
		}
		f.Open = len(pictured) == 0
		pictured = append(pictured, evidence)
		around := model.Range{From: evidence.From - evidence.Length(), To: evidence.To + evidence.Length()}
		f.Picture = &illustration{Title: "The timeline from " + f.Where}
		if err := b.drawTimeline(f.Picture, b.withTrack(scene, f.Track), around, evidence); err != nil {
			return err
		}
	}
	return nil
}

// withTrack adds the track that shows a finding, if the scene lacks it and it can be built. It adds no lanes for a
// finding that names no one thread: those of a large trace are a small choice of its threads, and cost a whole replay.
func (b builder) withTrack(scene *scenes.Scene, id string) *scenes.Scene {
	if id == model.ThreadsTrack {
		return scene
	}
	tracks, _ := analysis.Tracks(b.ctx, scene.Parts[0].Trace, id)
	return scene.WithTracks(tracks)
}
