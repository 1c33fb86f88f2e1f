package events

import (
	"slices"

	"fermata/model"
)

// Window is a screenful of a list. After a failed read its methods do nothing, and Err tells why.
type Window struct {
	List    *List
	Rows    int
	Top     Key
	Current *Key // the chosen event is the first at or after it; nil if there is none
	err     error
}

// Err returns the first failure.
func (w *Window) Err() error { return w.err }

func (w *Window) read(fetch func(Key, int) ([]model.Event, error), at Key, n int) (found []model.Event) {
	if w.err == nil {
		found, w.err = fetch(at, n)
	}
	return found
}

// moved returns the key that lies some rows from another, as far as the list goes.
func (w *Window) moved(from Key, rows int) Key {
	if rows < 0 {
		if found := w.read(w.List.Before, from, -rows); len(found) > 0 {
			return KeyOf(found[0])
		}
	} else if found := w.read(w.List.From, from, rows+1); len(found) > 0 {
		return KeyOf(found[len(found)-1])
	}
	return from
}

// Scroll moves by a number of rows.
func (w *Window) Scroll(rows int) {
	if rows != 0 {
		w.Top = w.moved(w.Top, rows)
	}
}

// Seek goes to a place along the list, from 0 to 1.
func (w *Window) Seek(fraction float64) {
	w.Top = At(model.Forever)
	if fraction < 1 {
		w.Top = w.List.Near(int64(fraction * float64(w.List.Len()-int64(w.Rows))))
	}
}

// Reveal scrolls, if need be, so that the first event from a key on shows with some of those before it.
func (w *Window) Reveal(at Key) {
	target := w.moved(at, 0)
	if !slices.ContainsFunc(w.Events(), func(event model.Event) bool { return KeyOf(event) == target }) {
		w.Top = w.moved(target, -w.Rows/3)
	}
}

// Step moves Current by a number of rows, and scrolls just enough to keep it in view.
func (w *Window) Step(rows int) {
	shown := w.Events()
	if len(shown) == 0 {
		return
	}
	target := KeyOf(shown[0])
	if row := w.CurrentRow(shown); row >= 0 {
		target = w.moved(KeyOf(shown[row]), rows)
	}
	w.Current = &target
	if target.Compare(w.Top) < 0 {
		w.Top = target
	} else if target.Compare(KeyOf(shown[len(shown)-1])) > 0 {
		w.Top = w.moved(target, 1-w.Rows)
	}
}

// Events returns the rows. Near the list's end it scrolls back, so that the screen is full.
func (w *Window) Events() []model.Event {
	shown := w.read(w.List.From, w.Top, w.Rows)
	if len(shown) < w.Rows {
		shown = append(w.read(w.List.Before, w.Top, w.Rows-len(shown)), shown...)
	}
	if len(shown) > 0 {
		w.Top = KeyOf(shown[0])
	}
	return shown
}

// CurrentRow returns which of the rows is the chosen event, or -1.
func (w *Window) CurrentRow(shown []model.Event) int {
	if w.Current == nil {
		return -1
	}
	target := w.moved(*w.Current, 0)
	return slices.IndexFunc(shown, func(event model.Event) bool { return KeyOf(event) == target })
}

// Rank returns how many events lie above the screen.
func (w *Window) Rank() (rank int64) {
	if w.err == nil {
		rank, w.err = w.List.Rank(w.Top)
	}
	return rank
}
