package desk

import (
	"context"
	"time"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline"
	"fermata/ui/task"
)

const (
	playTick = 16 * time.Millisecond
	// With no speed chosen, the cursor crosses the view in this time.
	crossing = 12 * time.Second
	// A step with no heap map to go by is this share of the view.
	stepShare = 0.01
)

// Player moves the cursor along the axis.
type Player struct {
	Direction int     // 1, -1, or 0 when stopped
	Speed     float64 // trace time to real time; 0 suits it to the view
	Trigger   string  // a condition at which playing forwards stops

	stopAt  *model.Time
	timer   task.Timer
	seeking task.Latest
}

func (p *Player) stop() {
	p.timer.Stop()
	p.seeking.Cancel()
	p.Direction, p.stopAt = 0, nil
}

// SetSpeed chooses how fast to play.
func (d *Desk) SetSpeed(speed float64) {
	d.Player.Speed = speed
	d.host.OnChange(Playback)
}

// playRange is the selection if there is one.
func (d *Desk) playRange() model.Range {
	if d.Selected() {
		return d.Overlay.Selection
	}
	return d.Scene.Extent()
}

// Play starts playing forwards (1) or backwards (-1), or stops if it already is.
func (d *Desk) Play(direction int) {
	p, r := &d.Player, d.playRange()
	was := p.Direction
	p.stop()
	if was != direction {
		start, end := max(r.From, d.View.Range.From), r.To
		if direction < 0 {
			start, end = min(r.To, d.View.Range.To), r.From
		}
		if cursor := d.Overlay.Cursor; cursor != nil && *cursor != end && *cursor >= r.From && *cursor <= r.To {
			start = *cursor
		}
		d.Scrub(min(max(start, r.From), r.To))
		p.Direction = direction
		if direction > 0 && p.Trigger != "" {
			d.seekTrigger(func(at model.Time) { p.stopAt = &at })
		}
		d.scheduleTick()
	}
	d.host.OnChange(Playback)
}

func (d *Desk) scheduleTick() {
	since := time.Now()
	d.Player.timer.Set(d.host.Loop, playTick, func() { d.advance(time.Since(since)) })
}

func (d *Desk) advance(elapsed time.Duration) {
	p, r, view := &d.Player, d.playRange(), d.View.Range
	speed := p.Speed
	if speed == 0 {
		speed = float64(view.Length()) / float64(crossing)
	}
	if p.stopAt != nil {
		r.To = min(r.To, *p.stopAt)
	}
	t := r.From
	if d.Overlay.Cursor != nil {
		t = *d.Overlay.Cursor + model.Time(p.Direction)*model.Time(max(float64(elapsed)*speed, 1))
	}
	t = min(max(t, r.From), r.To)
	d.Scrub(t)
	if t > view.To {
		d.Look(view.Shift(t-view.From), "play")
	} else if t < view.From {
		d.Look(view.Shift(t-view.To), "play")
	}
	if p.Direction > 0 && t < r.To || p.Direction < 0 && t > r.From {
		d.scheduleTick()
		return
	}
	if p.stopAt != nil && t == *p.stopAt {
		d.host.Tell("Stopped where " + p.Trigger)
	}
	p.stop()
	d.host.OnChange(Playback)
}

// Step moves the cursor to the next or previous snapshot of the heap map, or with none by a little.
func (d *Desk) Step(direction int) {
	d.Player.stop()
	s, view := d.Subject(), d.View.Range
	t := view.From
	if direction < 0 {
		t = view.To
	}
	if d.Overlay.Cursor != nil {
		t = *d.Overlay.Cursor
	}
	if heapmap.Of(s.Trace).Len() == 0 {
		t += model.Time(direction) * max(model.Time(float64(view.Length())*stepShare), 1)
	} else if next, exists := heapmap.Of(s.Trace).Step(t-s.Part.Offset, direction > 0); exists {
		t = next + s.Part.Offset
	}
	d.Scrub(t)
	d.Reveal(*d.Overlay.Cursor)
	d.host.OnChange(Playback)
}

// JumpToTrigger goes to the next place where the player's condition holds.
func (d *Desk) JumpToTrigger() {
	d.seekTrigger(func(at model.Time) {
		d.Point(&at, timeline.Hit{})
		d.Reveal(at)
	})
}

func (d *Desk) seekTrigger(found func(model.Time)) {
	s := d.Subject()
	text := d.Player.Trigger
	after := model.Time(-1)
	if d.Overlay.Cursor != nil {
		after = d.Moment()
	}
	d.Player.seeking.Replace(func(ctx context.Context) func() {
		var at model.Time
		var exists bool
		trigger, err := heapmap.ParseTrigger(text)
		if err == nil {
			at, exists, err = trigger.Next(ctx, s.Trace, after)
		}
		switch {
		case err != nil:
			return func() { d.host.Tell(err.Error()) }
		case !exists:
			return func() { d.host.Tell("There is no later place where " + text) }
		}
		return func() { found(at + s.Part.Offset) }
	})
}
