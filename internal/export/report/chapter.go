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
	Anchor, Name string
	Outline      []string
	Headlines    []fact
	Partial      bool // a notice may have affected the figures
	Notices      []model.Notice
	Findings     []finding
	NoFindings   string
	Timeline     *illustration
	Figures      []*illustration
	Sections     []section
	Sheets       []*sheet
	Flags        []string
	Hints        []model.Hint
}

type finding struct {
	model.Finding
	Where   string
	Open    bool // the picture shows without a click
	Picture *illustration
}

// subject is one trace of the scene, with the range in its own time.
type subject struct {
	*model.Trace
	part       int
	within     model.Range
	timeFormat scenes.TimeFormat
}

func anchor(part int) string { return fmt.Sprintf("t%d", part+1) }

// chapter leaves out pictures and tables unless it is to be full.
func (b builder) chapter(index int, full bool) *chapter {
	part := b.Scene.Parts[index]
	s := subject{part.Trace, index, part.Own(b.Range), scenes.TimeFormat{Clock: b.Clock, Part: scenes.Part{Trace: part.Trace}}}
	c := &chapter{
		Anchor: anchor(index), Name: s.Name, Outline: analysis.Outline(s.Trace, s.within), Headlines: headlines(s),
		Notices: s.Notices, Partial: slices.ContainsFunc(s.Notices, func(n model.Notice) bool { return !n.Harmless }),
		NoFindings: analysis.NoFindings(s.Trace), Flags: s.Flags, Hints: s.Hints,
	}
	if period := s.timeFormat.Period(s.within); period != "" {
		c.Outline = append(c.Outline, period)
	}
	var scene *scenes.Scene
	if full {
		scene = b.Scene.Alone(s.part)
	}
	b.jobs.Go(func() (err error) {
		c.Findings, err = b.findings(s, scene)
		return err
	})
	if full {
		b.addDetails(c, s, scene)
	}
	return c
}

// addDetails starts the sheets last, since several may fill all the places for jobs while they wait for one index.
func (b builder) addDetails(c *chapter, s subject, scene *scenes.Scene) {
	b.jobs.Go(func() error {
		summary, err := analysis.Summary(b.ctx, s.Trace, s.within)
		c.Sections = sections(s.timeFormat, summary)
		return err
	})
	c.Timeline = b.timeline(scene, s.within, "Timeline")
	c.Figures = b.figures(s)
	for _, source := range s.Sheets {
		c.Sheets = append(c.Sheets, b.sheet(s, source))
	}
}

// headlines are the few figures that people ask for first.
func headlines(s subject) []fact {
	var top model.Section
	if !s.Untimed {
		top.Add("Length", model.Duration(s.within.Clip(s.Extent()).Length()))
	}
	if share, known := analysis.Throughput(s.Trace, s.within); known {
		top.Add("Throughput", model.UnitShare.Of(share))
	}
	if s.Stops.Len() > 0 {
		stats := analysis.Measure(&s.Stops.List, s.within)
		top.Add("Stops", model.Count(stats.Count))
		if stats.Count > 0 {
			top.Add("Time stopped", model.Duration(s.Stops.Parts(s.within).Total()))
			top.Add("99th percentile", model.Duration(stats.P99))
			top.Add("Longest stop", model.Duration(stats.Max))
		}
	} else {
		top.Add("Events", model.Count(s.EventCount))
	}
	return facts(s.timeFormat, top.Facts)
}

// findings has no pictures if it is given no scene.
func (b builder) findings(s subject, scene *scenes.Scene) ([]finding, error) {
	found, err := analysis.Findings(b.ctx, s.Trace, s.within, b.Thresholds)
	if err != nil {
		return nil, err
	}
	findings := make([]finding, len(found))
	pictured := []model.Range{}
	for i, f := range found {
		findings[i].Finding = f
		evidence := f.Evidence.Clip(s.Extent())
		// Evidence that is most of the trace is already in the picture of the timeline.
		if s.Untimed || evidence.Length() == 0 || evidence.Length() > s.Duration/2 {
			continue
		}
		step := evidence.Length() / 100
		findings[i].Where = s.timeFormat.Label(evidence.From, step) + " to " + s.timeFormat.Label(evidence.To, step)
		findings[i].Where = cmp.Or(s.timeFormat.Period(evidence), findings[i].Where)
		if scene == nil || len(pictured) == picturedFindings || slices.Contains(pictured, evidence) {
			continue
		}
		findings[i].Open = len(pictured) == 0
		pictured = append(pictured, evidence)
		around := model.Range{From: evidence.From - evidence.Length(), To: evidence.To + evidence.Length()}
		findings[i].Picture = &illustration{Title: "The timeline from " + findings[i].Where}
		drawing := b.timelineDrawing(b.withTrack(scene, f.Track), around, evidence)
		if err := b.draw(findings[i].Picture, drawing, wideWidth, 0); err != nil {
			return nil, err
		}
	}
	return findings, nil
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
