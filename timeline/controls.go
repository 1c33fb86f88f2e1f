package timeline

import "image"

// paintPointed goes under a row, to show what a click or a drag would take hold of.
func (p *pass) paintPointed(r *row) {
	f, pointed := p.frame, p.pointed
	if pointed.Part != r.Part || pointed.ID != r.ID {
		return
	}
	var box image.Rectangle
	switch pointed.Control {
	case MoveTrack, PinTrack, OpenTrace:
		box = image.Rect(0, r.area.Min.Y, f.Axis.Left-p.Px(2), r.area.Max.Y)
	case MoveGroup:
		box = f.firstLine(r)
	case FoldGroup:
		box = f.foldBox(r)
	case SwitchScale:
		box = f.scaleBox(r)
	case LegendEntry:
		for _, key := range r.legend.placed {
			if key.Name == pointed.Entry {
				box = key.Box.Add(image.Pt(-p.Px(4), r.top))
			}
		}
	default:
	}
	p.Round(box, p.Px(3), p.Wash(p.Accent, 0.16))
}

// paintControls draws a row's lower edge and its fold, and under the pointer its grip and its pin.
func (p *pass) paintControls(r *row) {
	f := p.frame
	control := NoControl
	if p.pointed.Part == r.Part && p.pointed.ID == r.ID {
		control = p.pointed.Control
	}
	if r.area.Dy() >= p.Px(smallestName) {
		p.HLine(p.Px(sideMargin), f.Axis.Left-p.Px(4), r.area.Max.Y+p.Px(1), p.Grid)
	}
	if control == ResizeTrack {
		p.Rect(image.Rect(0, r.area.Max.Y, f.Axis.Right, r.area.Max.Y+p.Px(2)), p.Accent)
	}
	if box := f.foldBox(r); !box.Empty() {
		p.paintChevron(box.Min.Add(box.Size().Div(2)), r.folded)
	}
	if r.compact {
		p.paintChevron(image.Pt(p.Px(sideMargin)/2, r.middle()), f.Scene.IsShut(r.Part))
	}
	onName := control == MoveTrack || control == PinTrack
	switch margin := image.Pt(p.Px(sideMargin)/2, r.middle()); {
	case r.pinned:
		p.paintPin(margin.Sub(image.Pt(p.Px(2), 0)), true)
	case onName && (!r.opens || r.heading != ""):
		p.paintGrip(margin)
	}
	if box := f.pinBox(r); onName && !box.Empty() {
		strength := 0.28
		if control == PinTrack {
			strength = 0.45
		}
		p.Round(box, p.Px(3), p.Wash(p.Accent, strength))
		p.paintPin(box.Min.Add(box.Size().Div(2)), false)
	}
}

func (p *pass) paintChevron(at image.Point, folded bool) {
	half := p.Px(4)
	for i := range half + 1 {
		across := half - i
		if folded {
			p.Rect(image.Rect(at.X-half/2+i, at.Y-across, at.X-half/2+i+1, at.Y+across), p.Faint)
		} else {
			p.Rect(image.Rect(at.X-across, at.Y-half/2+i, at.X+across, at.Y-half/2+i+1), p.Faint)
		}
	}
}

func (p *pass) paintGrip(at image.Point) {
	for i := range 6 {
		dot := at.Add(image.Pt(p.Px(4)*(i%2)-p.Px(3), p.Px(4)*(i/2)-p.Px(5)))
		p.Rect(image.Rectangle{dot, dot.Add(image.Pt(p.Px(2), p.Px(2)))}, p.Faint)
	}
}

func (p *pass) paintPin(at image.Point, inUse bool) {
	ink := p.Ink
	if inUse {
		ink = p.Accent
	}
	p.Rect(image.Rect(at.X-p.Px(2), at.Y-p.Px(5), at.X+p.Px(3), at.Y), ink)
	p.Rect(image.Rect(at.X-p.Px(4), at.Y, at.X+p.Px(5), at.Y+p.Px(2)), ink)
	p.VLine(at.X, at.Y, at.Y+p.Px(6), ink)
}

func (p *pass) paintDrop() {
	if y := p.pointed.DropAt; y > 0 {
		y = min(max(y, p.frame.Plot.Min.Y), p.frame.Plot.Max.Y-p.Px(3))
		p.Rect(image.Rect(0, y, p.frame.Axis.Right, y+p.Px(3)), p.Accent)
	}
}
