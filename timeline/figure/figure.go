// Package figure draws the views that are not the timeline. Each works for any trace that has its data, and the
// window and export show them through the one contract in this file.
package figure

import (
	"cmp"
	"context"
	"fmt"
	"image"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// Subject is what a figure is asked to show.
type Subject struct {
	Trace *model.Trace
	Range model.Range       // the selection, or model.Everything()
	At    model.Time        // the cursor, or the trace's end when there is none
	Set   map[string]string // the user's choices by Choice.Key, from the window's controls or export --set KEY=VALUE
	Other *Subject          // a second run or range to lay over the first, for comparison; a view may ignore it
	Label string            // its name in a legend, when there is an Other
	Clock scenes.Clock      // by which its instants are told
	// Colours are those of the timeline that it is shown with. Nil stands for those of its trace alone.
	Colours *scenes.Colours
}

// colours returns a copy, in which the figure can claim more.
func (s Subject) colours() *scenes.Colours {
	if s.Colours == nil {
		return scenes.ColoursOf(s.Trace)
	}
	return s.Colours.Clone()
}

func (s Subject) timeFormat() scenes.TimeFormat {
	return scenes.TimeFormat{Clock: s.Clock, Part: scenes.Part{Trace: s.Trace}}
}

// label is the subject's name in a legend or a title.
func (s Subject) label() string { return cmp.Or(s.Label, s.Trace.Name) }

// sides lists the subject, and its other if it has one.
func (s Subject) sides() []Subject {
	if s.Other == nil {
		return []Subject{s}
	}
	return []Subject{s, *s.Other}
}

// Choice is a setting that a figure offers. The window makes a control of it.
type Choice struct {
	Key     string
	Title   string
	Value   string   // in force now
	Options []string // to pick from
	Free    bool     // other values may be typed, such as a period
}

// Hit is what lies under the pointer. The zero value is nothing.
type Hit struct {
	Tip []string // lines for hovering; the first is the heading
	// Swatches gives the colours of the things that lines of Tip name, by their index.
	Swatches map[int]model.Tone

	// What a click does; any of them may be set. The functions run off the main goroutine.
	Place   *model.Range                                       // jump there on the timeline
	Set     map[string]string                                  // change these choices, as in zooming a flame graph
	Members func(ctx context.Context) (*model.Table, error)    // list these beside the figure
	Details func(ctx context.Context) ([]model.Section, error) // show these in the inspector
}

// Prober tells what lies at a pixel of a painted figure. It is quick, and safe while the figure is painted again.
type Prober func(at image.Point) Hit

// Figure is a view whose costly sums are done. It can be painted many times, at any size.
type Figure interface {
	Choices() []Choice
	// Paint fills the area, whose background is already painted, and stays inside it.
	Paint(canvas *paint.Canvas, area image.Rectangle) Prober
}

// missing says that a trace lacks a feature and, if its loader knows, how to record it.
func missing(trace *model.Trace, noun string, feature model.Feature) error {
	if advice := trace.Advice(feature); advice != "" {
		return fmt.Errorf("this trace has no %s. %s", noun, advice)
	}
	return fmt.Errorf("this trace has no %s", noun)
}

// View is one sort of figure.
type View struct {
	Name    string        // for export --view
	Title   string        // of its page
	Tab     model.Tab     // that it shares with sheets, as Sheet.Tab; empty puts it among the general figures
	Feature model.Feature // that it draws, if a hint may say how to record that
	// Overlays says that it draws Subject.Other over the first, which is how the window compares two.
	Overlays bool
	// FollowsCursor says that Subject.At matters, so that it is built again on every move of the cursor.
	FollowsCursor bool
	// Single says that it shows one subject, and passes over Subject.Other.
	Single bool
	// Applies tells, at no cost, whether a trace has the data.
	Applies func(*model.Trace) bool
	// Build runs off the main goroutine. Its error is shown in place of the figure, so it says what to do.
	Build func(ctx context.Context, subject Subject) (Figure, error)
}
