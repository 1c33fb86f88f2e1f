package model

import (
	"context"
	"math"
)

// Track is one row of the timeline. Loaders describe tracks; only the timeline draws them.
type Track struct {
	ID     string // a stable lower-case name for --tracks and settings: "cap0", "heap", "threads:#12"
	Title  string
	Note   string // a second line under the title: "100 ms window", "order assumed"
	Group  string // a heading over consecutive tracks: a process, "Threads"
	Caveat string // written after the group's heading: what its tracks leave out
	Hidden bool   // left out until the user asks for it
	Offset Time   // added to the shape's times, when several traces share an axis; loaders leave it zero
	Shape  Shape
	// Optional marks one of many lanes in a group, of which only those that matter most in the view get a row.
	Optional bool
	// Family is the same for optional lanes that are alike, such as a pool's workers, so that they crowd out no others.
	Family string

	// Inspect, if set, tells more about a clicked span or interval than its shape knows. It may read the file.
	Inspect func(ctx context.Context, clicked Interval) ([]Section, error)
}

// Intervals returns the lists that the track draws as pauses or bars. Other shapes have none.
func (t Track) Intervals() []*Intervals {
	switch shape := t.Shape.(type) {
	case Pauses:
		return []*Intervals{shape.Intervals}
	case Bars:
		return shape.Rows
	}
	return nil
}

// Shape is a track's data: an Activity, a Band, a Pauses, a Bars, a Chart or a Closeup.
type Shape interface{ shape() }

// StateStyle names and colours one busy state.
type StateStyle struct {
	Name string
	Tone Tone
	// Strip draws the state in a thin strip under the lane, where any time at all in it paints a whole pixel.
	Strip bool
	// Thin draws the state as a slim bar, for waiting rather than working.
	Thin bool
	// Stopped marks a state that is a part of the trace's stops, and so is not counted beside them.
	Stopped bool
}

// LaneStyle describes the states of a lane.
type LaneStyle struct {
	Idle   string // the name of state 0: "idle"; empty when it means that nothing exists
	States [BusyStates]StateStyle
	// Label, if set, names a span, idle ones too: "worker-1", "blocked on an MVar". It runs for every visible label.
	Label func(Segment) string
}

// Activity adds up several lanes of one style.
type Activity struct {
	Lanes []*Lane
	Style *LaneStyle
}

// Band is one lane.
type Band struct {
	Lane  *Lane
	Style *LaneStyle
	// Instants, if set, are marks of no length drawn over the lane once the view is close enough.
	Instants Fetch
}

// Pauses draws intervals with their length as their height.
type Pauses struct {
	Intervals *Intervals
	// Stops is set when Intervals is its list. The part of each stop beyond its pause then has a colour of its own.
	Stops *Stops
}

// Bars draws rows of labelled intervals; see Intervals.Rows.
type Bars struct {
	Rows []*Intervals
	// Compact, if set, is the same intervals in fewer rows, for when Rows would be too thin to carry labels.
	Compact []*Intervals
}

// LayerStyle says how a series is drawn.
type LayerStyle uint8

// The layer styles.
const (
	Line    LayerStyle = iota
	Area               // filled down to zero, translucent
	Stacked            // the series is a top edge from Stack.Top; list stacked layers bottom first
)

// Layer is one series of a chart.
type Layer struct {
	Name   string
	Tone   Tone
	Style  LayerStyle
	Series *Series
}

// Chart draws series of one unit against a shared axis.
type Chart struct {
	Unit   Unit
	Layers []Layer
	Major  bool // deserves a large share of the height
	// Zoomed, if set, gives the layers to draw in place of Layers when a range is in view. It runs on every frame.
	Zoomed func(view Range) []Layer
}

// InView returns the chart as it is drawn when a range is in view.
func (c Chart) InView(view Range) Chart {
	if c.Zoomed != nil {
		c.Layers = c.Zoomed(view)
	}
	return c
}

// Sample returns sample i of a layer. For a stacked layer that is its own thickness, and not its top edge.
func (c Chart) Sample(layer, i int) (Time, float64) {
	at, value := c.Layers[layer].Series.Sample(i)
	if layer > 0 && c.Layers[layer].Style == Stacked && c.Layers[layer-1].Style == Stacked {
		if _, floor := c.Layers[layer-1].Series.Sample(i); !math.IsNaN(floor) {
			value -= floor
		}
	}
	return at, value
}

// Mark is something small that is read from the file on demand: a phase of a pause, or an instant event.
type Mark struct {
	Range
	Row   int
	Tone  Tone
	Name  string // its sort, for the legend: "Object Copy", "wake-up"
	Label string // the details, for hovering; may be empty
}

// Fetch returns the marks in r, sorted by start, or false if r holds too many to be worth drawing.
// It runs on every frame, off the main goroutine and possibly on several at once: it must refuse a wide range at
// once, and take about a millisecond otherwise, caching what it reads.
type Fetch func(r Range) ([]Mark, bool)

// Closeup draws rows of marks that only exist when zoomed in.
type Closeup struct {
	Rows   []string // the rows' names; a name may be empty
	Fetch  Fetch
	Prompt string // what to say in place of the track while Fetch refuses: "Zoom into a pause to see its phases"
}

func (Activity) shape() {}
func (Band) shape()     {}
func (Pauses) shape()   {}
func (Bars) shape()     {}
func (Chart) shape()    {}
func (Closeup) shape()  {}

// TrackSource makes tracks that cost too much to build while loading. They are asked for as "ID" or "ID:query",
// and a track that it builds has an ID that asks for that same track again.
type TrackSource struct {
	ID    string
	Title string
	// Auto shows the tracks without being asked. Set it only where Build takes some tens of milliseconds.
	Auto bool
	// After is the ID of the track below which these belong; empty puts them last.
	After string
	// Measurable says that it builds intervals whose lengths are worth a histogram, so that the figures offer them.
	Measurable bool
	Build      func(ctx context.Context, query string) ([]Track, error)
}

// Markers is a sorted list of named instants.
type Markers struct {
	Times Column[Time]
	Name  func(i int) string // called for visible markers only, so it may read the file
}
