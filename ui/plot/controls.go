package plot

import (
	"image"

	"fyne.io/fyne/v2"

	"fermata/timeline"
	"fermata/timeline/scenes"
)

// heightStep is the factor by which a key makes a track taller.
const heightStep = 1.3

// controlAt finds the control of a track that is at a pixel.
func (p *Plot) controlAt(at image.Point) (timeline.Handle, bool) {
	h, found := p.Frame.HandleAt(at)
	if !found || h.Control == timeline.NoControl {
		return timeline.Handle{}, false
	}
	return h, true
}

// point lights up the control under the pointer.
func (p *Plot) point(pointed timeline.Pointed) {
	if pointed != p.pointed {
		p.pointed = pointed
		p.Repaint()
	}
}

func (p *Plot) arrangement(h timeline.Handle) scenes.Arrangement {
	return p.desk.Scene.Arrangement(h.Track.Part)
}

// grab begins a press on a control.
func (p *Plot) grab(h timeline.Handle, start image.Point) drag {
	d, part := p.desk, h.Track.Part
	held := drag{handle: &h, move: func(image.Point) {}}
	switch h.Control {
	case timeline.ResizeTrack:
		held.move = func(at image.Point) {
			height := h.Height + float64(at.Y-start.Y)/p.Frame.Scale
			d.TryArrangement(part, p.arrangement(h).WithHeight(h.SizeID, height))
		}
		held.end = func() { d.Arrange(part, p.arrangement(h)) }
	case timeline.MoveTrack, timeline.MoveGroup:
		last := start
		held.move = func(at image.Point) {
			last = at
			p.carry(h, at.Y)
		}
		held.end = func() {
			if drop, moves := p.Frame.DropAt(h, last.Y); moves {
				d.Arrange(part, drop.Arrangement)
			}
		}
	default:
	}
	return held
}

// carry shows where a dragged track would land. Past either end of the tracks, it scrolls them.
func (p *Plot) carry(h timeline.Handle, y int) {
	pointed := h.Pointed()
	if drop, moves := p.Frame.DropAt(h, y); moves {
		pointed.DropAt = max(drop.Y, 1)
	}
	p.point(pointed)
	within := min(max(y, p.Frame.Plot.Min.Y), p.Frame.Plot.Max.Y)
	if y != within {
		p.Scroll(float64(y-within) / p.Frame.Scale)
	}
}

// use is a click on a control.
func (p *Plot) use(h timeline.Handle, event *fyne.PointEvent) {
	a, double := p.arrangement(h), p.clicks.Double(event.Position)
	switch {
	case h.Control == timeline.MoveTrack:
		p.TappedSecondary(event)
		return
	case h.Control == timeline.OpenTrace:
		p.desk.ToggleTrace(h.Track.Part)
		return
	case h.Control == timeline.ResizeTrack && double:
		a = a.WithUsualHeight(h.SizeID)
	case h.Control == timeline.PinTrack:
		a = a.TogglePin(h.Track.ID)
	case h.Control == timeline.FoldGroup, h.Control == timeline.MoveGroup:
		a = a.ToggleFold(h.Group)
	case h.Control == timeline.SwitchScale:
		a = withOtherScale(a, h)
	case h.Control == timeline.LegendEntry && double: // its first click is taken back
		a = a.ToggleEntry(h.Legend, h.Entry).Isolate(h.Legend, h.Entry)
	case h.Control == timeline.LegendEntry:
		a = a.ToggleEntry(h.Legend, h.Entry)
	default:
		return
	}
	p.desk.Arrange(h.Track.Part, a)
}

func withOtherScale(a scenes.Arrangement, h timeline.Handle) scenes.Arrangement {
	a.Scale = scenes.LogScale
	if h.Scale == scenes.LogScale {
		a.Scale = scenes.LinearScale
	}
	return a
}

// Current is the track that the keys act on: the one last pointed at, inspected or changed.
func (p *Plot) Current() (timeline.Handle, bool) {
	if !p.Live() {
		return timeline.Handle{}, false
	}
	return p.Frame.HandleOf(p.Chosen.Part, p.Chosen.ID)
}

// choose makes the track at a height the current one.
func (p *Plot) choose(y int) {
	if track, found := p.Frame.TrackAt(y); found {
		p.Chosen.Part, p.Chosen.ID = track.Part, track.ID
	}
}
