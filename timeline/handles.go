package timeline

import (
	"image"
	"slices"

	"fermata/timeline/scenes"
)

// Control is a part of a row that does something when it is clicked or dragged.
type Control int

// The controls.
const (
	NoControl   Control = iota
	MoveTrack           // its name
	MoveGroup           // its group's heading
	ResizeTrack         // the edge under its name
	PinTrack
	FoldGroup
	SwitchScale
	LegendEntry
	OpenTrace // the name on a fleet's compact row
)

// Handle is a row of a frame as the pointer, a menu or a key takes hold of it.
type Handle struct {
	Track   scenes.Track
	Control Control
	Entry   string // the name of a LegendEntry
	Legend  scenes.Legend
	Group   []string // the IDs of the tracks that fold with it; empty if it cannot fold
	Folded  bool
	Scale   scenes.Scale // empty unless it is a pause chart
	Height  float64      // of its plot, in layout units
	SizeID  string       // under which its height is kept
	Compact bool         // it stands for a whole trace of a fleet
	Odd     string       // how that trace stands out, if it does
}

// Pointed is the control that is under the pointer, or held. It is only drawn in the window.
type Pointed struct {
	Part    int
	ID      string
	Control Control
	Entry   string
	DropAt  int // the height at which a dragged track would land, or zero
}

// Pointed returns what to draw while the pointer is on a handle.
func (h Handle) Pointed() Pointed {
	return Pointed{Part: h.Track.Part, ID: h.Track.ID, Control: h.Control, Entry: h.Entry}
}

func (f *Frame) handle(r *row, control Control) Handle {
	return Handle{
		Track: r.Track, Control: control, Legend: r.legend.Legend, Group: r.group, Folded: r.folded, Scale: r.scale(),
		Height: float64(r.area.Dy()) / f.Scale, SizeID: r.sizeID(), Compact: r.compact, Odd: r.odd,
	}
}

func (f *Frame) indexOf(part int, id string) int {
	return slices.IndexFunc(f.rows, func(r row) bool {
		return r.Part == part && (r.ID == id || r.folded && slices.Contains(r.group, id))
	})
}

// HandleOf finds a track's row, or that of its folded group.
func (f *Frame) HandleOf(part int, id string) (Handle, bool) {
	i := f.indexOf(part, id)
	if i < 0 {
		return Handle{}, false
	}
	return f.handle(&f.rows[i], MoveTrack), true
}

// Handles lists the rows from the top.
func (f *Frame) Handles() []Handle {
	handles := make([]Handle, len(f.rows))
	for i := range f.rows {
		handles[i] = f.handle(&f.rows[i], MoveTrack)
	}
	return handles
}

// HandleAt finds the row at a pixel, and the control there if there is one.
func (f *Frame) HandleAt(at image.Point) (Handle, bool) {
	for i := range f.rows {
		r := &f.rows[i]
		if !r.compact && at.X < f.Axis.Left && r.holds(at.Y) && max(at.Y-r.area.Max.Y, r.area.Max.Y-at.Y) <= f.px(3) {
			return f.handle(r, ResizeTrack), true
		}
	}
	r := f.rowAt(at.Y)
	if r == nil {
		return Handle{}, false
	}
	h := f.handle(r, f.controlAt(r, at))
	for _, key := range r.legend.placed {
		if at.In(key.Box.Add(image.Pt(0, r.top))) {
			h.Control, h.Entry = LegendEntry, key.Name
		}
	}
	if r.compact && (h.Control == LegendEntry || h.Control == SwitchScale) {
		h.Track.Part = 0 // whose choices every compact row follows
	}
	return h, true
}

func (f *Frame) controlAt(r *row, at image.Point) Control {
	switch {
	case at.In(f.foldBox(r)):
		return FoldGroup
	case at.In(f.scaleBox(r)):
		return SwitchScale
	case at.X >= f.Axis.Left:
		return NoControl
	case r.compact && at.Y < r.area.Min.Y && r.heading != "":
		return NoControl
	case r.compact:
		return OpenTrace
	case r.heading != "" && at.Y < f.firstLine(r).Max.Y:
		return MoveGroup
	case at.In(f.pinBox(r)):
		return PinTrack
	}
	return MoveTrack
}

func (r *row) holds(y int) bool { return y >= r.window.Min.Y && y < r.window.Max.Y }

// middle is the height of a row's name.
func (r *row) middle() int {
	shown := r.area.Intersect(r.window)
	return (shown.Min.Y + shown.Max.Y) / 2
}

func (f *Frame) foldBox(r *row) image.Rectangle {
	if !r.opens {
		return image.Rectangle{}
	}
	y := r.middle()
	if line := f.firstLine(r); r.heading != "" {
		y = (line.Min.Y + line.Max.Y) / 2
	}
	return image.Rect(0, y-f.px(8), f.px(sideMargin), y+f.px(8))
}

func (f *Frame) pinBox(r *row) image.Rectangle {
	if r.folded {
		return image.Rectangle{}
	}
	y := r.middle()
	return image.Rect(f.Axis.Left-f.px(22), y-f.px(8), f.Axis.Left-f.px(4), y+f.px(8))
}

// Hint says what a control does, for a hover box.
func (h Handle) Hint() []string {
	lines := map[Control][]string{
		MoveTrack:   {h.Track.Title, h.Track.Note, "Drag to move it, click for its menu"},
		MoveGroup:   {h.Track.Group, "Drag to move the group, click to fold it"},
		OpenTrace:   {h.Track.Title, h.Odd, "Click to open or close its tracks"},
		ResizeTrack: {"Drag to resize, double click for the usual height"},
		PinTrack:    {"Pin to the top, or unpin"},
		FoldGroup:   {"Fold or open the group"},
		SwitchScale: {"Switch between a log and a linear scale"},
		LegendEntry: {h.Entry, "Click to hide or show it, double click to show only it"},
	}
	return slices.DeleteFunc(lines[h.Control], func(line string) bool { return line == "" })
}
