// Package desk is the state of the window without its widgets: what is open, what is in view, and what is selected.
// It belongs to the window's goroutine. Widgets call its methods, and repaint when told what has changed.
package desk

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"fermata/internal/config"
	"fermata/loaders"
	"fermata/loaders/secret"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/timeline/scenes"
	"fermata/ui/task"
)

// Change is a set of things that have changed.
type Change uint

// The changes.
const (
	Progress  Change = 1 << iota // of a load
	Documents                    // which are open, or which one the tabs describe
	Data                         // the scene: a newer snapshot, or other tracks
	Viewport
	Selection
	Cursor // also the item under it
	Hits
	Playback
	Bookmarks
	Baseline
	WakeUps           // the path that is drawn
	Everything Change = 1<<iota - 1
)

// Has reports whether any of some changes is in the set.
func (c Change) Has(some Change) bool { return c&some != 0 }

// Desk holds the open traces on one axis. Its exported fields are for reading.
type Desk struct {
	Documents    []*Document // one for each part of Scene, once that has caught up
	Arriving     []*Document // opened, but with nothing to show yet
	Alignment    scenes.Alignment
	Scene        *scenes.Scene // nil when nothing is open
	View         timeline.View
	Overlay      timeline.Overlay
	Hit          timeline.Hit // what was last clicked or jumped to
	ScrollTarget *TrackPlace  // a track to scroll to once it is in the scene
	Baseline     *Subject     // a range to compare the selection with
	Problem      string       // why tracks, pairs, pauses or an alignment that were asked for are not in the scene
	Search       Search
	Player       Player

	// Evidence says that the selection was made by a finding, whose list must not change under the pointer.
	Evidence bool

	host        Host
	composing   task.Latest
	fitted      bool
	lanesComing bool // of a path
	stop        int  // the last one stepped to, while Hit describes it; else -1
	history     history
	opened      int
	zone        *time.Location // nil leaves each trace in its own
	turns       loaders.Turns
	fleetTrack  string
	oddShown    bool // the tabs have been turned to the fleet's odd trace
}

// TrackPlace names a track of one part, or with no ID the part as a whole.
type TrackPlace struct {
	Part int
	ID   string
}

// Host is what a desk needs from the window.
type Host struct {
	Loop       *task.Loop
	Folder     config.Folder
	Stdin      io.Reader
	Secrets    secret.Policy
	Thresholds model.Thresholds
	OnChange   func(Change)
	OnOpen     func(*Document) // it has something to show
	OnFail     func(error)     // a source could not be opened
	Tell       func(message string)
}

// New makes an empty desk.
func New(host Host, clock scenes.Clock) *Desk {
	d := &Desk{host: host, Alignment: scenes.AlignAuto, View: timeline.View{Clock: clock}, stop: -1}
	d.turns = loaders.NewTurns()
	d.composing.Loop = host.Loop
	d.Search.work.Loop = host.Loop
	d.Search.stepping.Loop = host.Loop
	d.Player.seeking.Loop = host.Loop
	return d
}

// Subject is one trace and the range of it that figures are wanted for.
type Subject struct {
	scenes.TimeFormat
	Trace *model.Trace
	Range model.Range // in the trace's own time; Everything when nothing is selected
	Index int         // among the scene's parts
}

// Ends spells where the range starts and ends. The wall clock gives the date too, if the trace spans several days.
func (s Subject) Ends() (from, to string) {
	if s.IsWall() {
		return s.Format(model.Instant(s.Range.From)), s.Format(model.Instant(s.Range.To))
	}
	step := max(s.Range.Length()/200, 1)
	return s.Label(s.Range.From+s.Part.Offset, step), s.Label(s.Range.To+s.Part.Offset, step)
}

// Subject returns what the inspector and the tabs describe. There must be a scene.
func (d *Desk) Subject() Subject { return d.SubjectOf(d.View.Part) }

// SubjectOf returns one part with the selection.
func (d *Desk) SubjectOf(index int) Subject {
	part := d.Scene.Parts[index]
	s := Subject{scenes.TimeFormat{Clock: d.View.Clock, Part: part}, part.Trace, model.Everything(), index}
	if d.Selected() {
		s.Range = part.Own(d.Overlay.Selection)
	}
	return s
}

// Verdicts returns how to get a subject's verdicts. Those of a whole trace are worked out once, for all panes.
func (d *Desk) Verdicts(s Subject) func(context.Context) ([]analysis.Verdict, error) {
	judge := func(ctx context.Context) ([]analysis.Verdict, error) {
		return analysis.Verdicts(ctx, s.Trace, s.Range, d.host.Thresholds)
	}
	if s.Range != model.Everything() {
		return judge
	}
	doc := d.Documents[s.Index]
	if doc.judged != s.Trace {
		doc.judged, doc.verdicts = s.Trace, model.NewLazy(judge)
	}
	return doc.verdicts.Get
}

// Moment is the instant of the active trace that a view of one instant shows: the cursor, or else the end.
func (d *Desk) Moment() model.Time {
	s := d.Subject()
	if d.Overlay.Cursor != nil {
		return *d.Overlay.Cursor - s.Part.Offset
	}
	return min(s.Range.To, s.Trace.Duration)
}

// Selected reports whether there is a selection.
func (d *Desk) Selected() bool { return d.Overlay.Selection.Length() > 0 }

// Active returns the document that the tabs describe. There must be a scene.
func (d *Desk) Active() *Document { return d.Documents[d.View.Part] }

// Activate makes the tabs and the ruler describe another part.
func (d *Desk) Activate(part int) {
	if part != d.View.Part {
		d.View.Part = part
		d.host.OnChange(Documents | Data | Viewport)
		d.searchAgain()
	}
}

// SetClock changes what the ruler counts.
func (d *Desk) SetClock(clock scenes.Clock) {
	d.View.Clock = clock
	d.host.OnChange(Viewport | Data)
}

// SetZone changes the zone in which the wall clock is printed and read. Nil is each trace's own.
func (d *Desk) SetZone(zone *time.Location) {
	d.zone = zone
	for _, doc := range slices.Concat(d.Arriving, d.Documents) {
		doc.builtFrom = nil
	}
	d.composing.Cancel()
	d.compose()
}

// SetSkipEmpty draws long empty stretches short, or at their true length.
func (d *Desk) SetSkipEmpty(skip bool) {
	d.View.SkipEmpty = skip
	d.host.OnChange(Viewport)
}

// SetBaseline keeps a range to compare the selection with, or with nil drops it.
func (d *Desk) SetBaseline(baseline *Subject) {
	d.Baseline = baseline
	d.host.OnChange(Baseline)
}

// Side is one of two things that are compared.
type Side struct {
	Subject
	Label string
}

// Comparison is the baseline against the selection if there is one, and else the first trace against another.
func (d *Desk) Comparison() (before, after Side, can bool) {
	if d.Baseline != nil {
		after = Side{d.Subject(), "Selection"}
		if !d.Selected() {
			after.Label = "Whole trace"
		}
		from, to := d.Baseline.Ends()
		return Side{*d.Baseline, from + " to " + to}, after, true
	}
	if len(d.Scene.Parts) < 2 {
		return before, after, false
	}
	other := max(d.View.Part, 1)
	before = Side{d.SubjectOf(0), d.Documents[0].Source.Name}
	after = Side{d.SubjectOf(other), d.Documents[other].Source.Name}
	if before.Label == after.Label {
		before.Label = "Trace 1"
		after.Label = fmt.Sprint("Trace ", other+1)
	}
	return before, after, true
}
