package eventpane

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fyne.io/fyne/v2"

	"fermata/internal/events"
	"fermata/model"
	"fermata/timeline"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// List shows raw events. Finding its place reads the file, so moves are noted here and made with the next picture.
type List struct {
	widgets.Grid
	Shown []model.Event // one for each row in view

	desk     *desk.Desk
	subject  desk.Subject
	all      func() *events.List // built on first use
	onlyHits bool
	top      events.Key
	moves    pendingMoves
	epoch    int // counts calls of forget, so that rows read from an earlier trace are dropped
}

// pendingMoves is what the user has asked for since the last picture.
type pendingMoves struct {
	reveal       *events.Key
	seek         *float64
	scroll, step int
}

func (l *List) forget() {
	l.epoch++
	l.subject = desk.Subject{}
	l.all = nil
	l.Shown = nil
	l.moves = pendingMoves{}
	l.top = events.At(-model.Forever)
}

// place is the event that the cursor is on, or the first after it, or the selection's first.
func (l *List) place() *events.Key {
	switch d := l.desk; {
	case d.Search.Current != nil:
		return d.Search.Current
	case d.Overlay.Cursor != nil:
		return new(events.At(d.Moment()))
	case d.Selected():
		return new(events.At(d.Subject().Range.From))
	}
	return nil
}

func (l *List) update(change desk.Change, onlyHits bool) {
	s := l.desk.Subject()
	if l.subject.Trace == nil || l.subject.Trace.Events != s.Trace.Events {
		l.all = sync.OnceValue(func() *events.List { return events.All(s.Trace.Events) })
	}
	if change.Has(desk.Hits) && onlyHits && l.desk.Search.Hits == nil {
		l.top = events.At(-model.Forever)
	}
	if change.Has(desk.Cursor|desk.Selection) || l.onlyHits && !onlyHits {
		l.moves = pendingMoves{reveal: l.place()}
	}
	l.subject, l.onlyHits = s, onlyHits
	l.Repaint()
}

// Prepare implements widgets.Lister.
func (l *List) Prepare() func(int) (widgets.Screen, func()) {
	if l.subject.Trace == nil {
		return func(int) (widgets.Screen, func()) { return widgets.Screen{Selected: -1}, nil }
	}
	s, source, hits, moves := l.subject, l.all, l.desk.Search.Hits, l.moves
	window := events.Window{Top: l.top, Current: l.place()}
	l.moves = pendingMoves{}
	if l.onlyHits {
		source = func() *events.List { return hits }
	}
	top, epoch := l.top, l.epoch
	return func(rows int) (widgets.Screen, func()) {
		screen := widgets.Screen{Headings: headingsOf(s.Trace.Events), Selected: -1, Empty: "No event matches"}
		window.List, window.Rows = source(), rows
		if window.List == nil {
			screen.Empty = "Searching…"
			return screen, nil
		}
		shown, stepped := moves.apply(&window)
		if err := window.Err(); err != nil {
			screen.Empty = widgets.Sentence(err)
			return screen, nil
		}
		screen.First = window.Rank()
		screen.Total = window.List.Len()
		screen.Selected = window.CurrentRow(shown)
		for _, event := range shown {
			screen.Cells = append(screen.Cells, cellsOf(s, event))
		}
		return screen, func() {
			if l.epoch != epoch {
				return
			}
			l.Shown = shown
			if l.top == top {
				l.top = window.Top
			}
			if stepped && screen.Selected >= 0 {
				l.Pick(screen.Selected)
			}
		}
	}
}

func (m pendingMoves) apply(window *events.Window) (shown []model.Event, stepped bool) {
	if m.seek != nil {
		window.Seek(*m.seek)
	}
	if m.reveal != nil {
		window.Reveal(*m.reveal)
	}
	window.Scroll(m.scroll)
	if m.step != 0 {
		window.Step(m.step)
	}
	return window.Events(), m.step != 0
}

func headingsOf(all *model.Events) []model.Heading {
	headings := []model.Heading{{Title: "Time", Unit: model.UnitInstant}}
	if all.StreamNoun != "" {
		headings = append(headings, model.Heading{Title: all.StreamNoun})
	}
	if all.ThreadName != nil {
		headings = append(headings, model.Heading{Title: "Thread"})
	}
	return append(headings, model.Heading{Title: "Type"}, model.Heading{Title: "Details"})
}

func cellsOf(s desk.Subject, event model.Event) []string {
	all := s.Trace.Events
	cells := []string{s.Label(event.Time+s.Part.Offset, 1)}
	if s.Trace.Duration > 10*model.Minute { // fewer digits, and the date where it matters
		cells[0] = s.Format(model.Instant(event.Time))
	}
	if all.StreamNoun != "" {
		cells = append(cells, all.Streams[event.Stream])
	}
	if all.ThreadName != nil && event.Thread == 0 {
		cells = append(cells, "")
	} else if all.ThreadName != nil {
		name := all.ThreadName(event.Thread)
		number := strconv.FormatInt(event.Thread, 10)
		if !strings.HasSuffix(name, " "+number) {
			name = strings.TrimSpace(number + "  " + name)
		}
		cells = append(cells, name)
	}
	return append(cells, all.Types[event.Type], string(all.Codec.Describe(nil, event)))
}

// Scroll implements widgets.Lister.
func (l *List) Scroll(rows int) { l.moves.scroll += rows }

// Seek implements widgets.Lister.
func (l *List) Seek(fraction float64) { l.moves = pendingMoves{seek: &fraction} }

// Step implements widgets.Lister.
func (l *List) Step(rows int) { l.moves.step += rows }

// Pick implements widgets.Lister.
func (l *List) Pick(row int) {
	if row >= len(l.Shown) {
		return
	}
	s, event, moves := l.subject, l.Shown[row], l.moves
	details := func(context.Context) ([]model.Section, error) {
		cells := cellsOf(s, event)
		section := model.Section{Title: "Event"}
		last := len(cells) - 1
		for i, heading := range headingsOf(s.Trace.Events)[:last] {
			section.Add(heading.Title, model.Text(cells[i]))
		}
		section.Lines = slices.DeleteFunc(cells[last:], func(line string) bool { return line == "" })
		return []model.Section{section}, nil
	}
	l.desk.PointAtEvent(events.KeyOf(event), 0, timeline.Hit{Part: s.Index, Details: details})
	l.moves = moves // the row is in view already, and keys pressed since must not be lost
}

// Activate implements widgets.Lister: it zooms in on the event.
func (l *List) Activate() {
	if d := l.desk; d.Overlay.Cursor != nil {
		d.Look(timeline.Centre(model.Range{To: d.View.Range.Length() / 10}, d.Scene.Extent(), *d.Overlay.Cursor), "")
	}
}

// Sort implements widgets.Lister.
func (l *List) Sort(int) {
	l.Env.Tell("Events are always in order of time; the search filters them")
}

// Menu implements widgets.Lister.
func (l *List) Menu() []*fyne.MenuItem {
	bookmark := fyne.NewMenuItem("Bookmark", func() { l.desk.ToggleBookmark(l.desk.Moment() + l.subject.Part.Offset) })
	bookmark.Disabled = l.desk.Overlay.Cursor == nil
	return []*fyne.MenuItem{
		fyne.NewMenuItem("Copy row", l.CopyRows), fyne.NewMenuItem("Zoom in on it", l.Activate), bookmark,
	}
}

// CopyRows implements widgets.Lister: it copies the selected row, or else all that show.
func (l *List) CopyRows() {
	screen := l.Screen()
	var lines []string
	for row, cells := range screen.Cells {
		if screen.Selected < 0 || row == screen.Selected {
			lines = append(lines, widgets.JoinCells(cells))
		}
	}
	l.Env.Copy(strings.Join(lines, "\n"))
}
