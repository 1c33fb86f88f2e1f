package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"fermata/internal/config"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/heapmap"
	"fermata/timeline/scenes"
	"fermata/ui/plot"
	"fermata/ui/widgets"
)

func form(rows ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewFormLayout(), rows...)
}

func (w *Window) askGoTo() {
	const help = "A time such as 1.5s or 200ms, or a time of day such as 14:05 in the ruler’s zone. " +
		"Two with “to” between them select a range."
	w.askText("Go to", help, "", "Go", func(text string) error {
		d, s := w.desk, w.desk.Subject()
		first, second, ranged := strings.Cut(text, " to ")
		from, err := analysis.ParseInstant(s.Trace, strings.TrimSpace(first))
		if err != nil {
			return err
		}
		if !ranged {
			d.Scrub(from + s.Part.Offset)
			d.Reveal(*d.Overlay.Cursor)
			return nil
		}
		to, err := analysis.ParseInstant(s.Trace, strings.TrimSpace(second))
		if err != nil {
			return err
		}
		d.Select(plot.Between(from, to).Shift(s.Part.Offset), "")
		if !d.Selected() {
			return fmt.Errorf("that range is empty, or outside the trace, which lasts %s", s.Trace.Extent().Length())
		}
		d.FitSelection()
		return nil
	})
}

func (w *Window) askRename(mark config.Bookmark) {
	w.askText("Rename the bookmark", "", mark.Name, "Rename", func(name string) error {
		w.desk.EditBookmarks(func(marks []config.Bookmark) []config.Bookmark {
			if i := slices.Index(marks, mark); i >= 0 {
				marks[i].Name = name
			}
			return marks
		})
		w.desk.Scrub(mark.At + w.desk.Subject().Part.Offset) // the inspector still had its row, under the old name
		return nil
	})
}

func (w *Window) askTrigger() {
	const help = "Playing stops where this holds, and J jumps to the next such place: “pause > 50ms”, or with a heap map " +
		"“free < 10”, “old > 80%” or “run < 4”. Leave it empty for none."
	w.askText("Trigger", help, w.desk.Player.Trigger, "Set", func(text string) error {
		text = strings.TrimSpace(text)
		if text != "" {
			if _, err := heapmap.ParseTrigger(text); err != nil {
				return err
			}
		}
		w.desk.Player.Trigger = text
		return nil
	})
}

func (w *Window) askDerive(expression string) {
	s := w.desk.Subject()
	help := []model.Section{{Title: "Operators"}, {Title: "Streams"}}
	for _, operator := range analysis.Operators() {
		fact := model.Fact{Name: model.Capitalised(operator.Summary), Value: model.Text(operator.Usage())}
		fact.Track = operator.Name + "()"
		help[0].Facts = append(help[0].Facts, fact)
	}
	for _, track := range w.desk.Scene.Tracks {
		_, isCloseup := track.Shape.(model.Closeup) // nothing can be derived from one
		if track.Part == s.Index && !isCloseup && len(help[1].Facts) < widgets.MaxOptions {
			stream := analysis.StreamOf(s.Trace, track.ID)
			help[1].Facts = append(help[1].Facts, model.Fact{Name: track.Title, Value: model.Text(stream), Track: stream})
		}
	}
	entry := widgets.NewEntry(w.env, "utilisation(pauses, 50ms)")
	page := widgets.NewPage(w.env)
	entry.Text, page.OnPanel = expression, true
	page.SetContent(widgets.Facts(help, s.Format, func(fact model.Fact) {
		w.Canvas().Focus(entry)
		for _, r := range fact.Track {
			entry.TypedRune(r)
		}
		if strings.HasSuffix(fact.Track, "()") {
			entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyLeft})
		}
	}))
	body := container.NewBorder(entry, nil, nil, nil, page)
	w.showDialog("Derive a track", body, fyne.NewSize(wideDialog+260, tallDialog+60), "Add", func() error {
		id := analysis.DerivedID(strings.TrimSpace(entry.Text))
		w.dialog.await(func(ctx context.Context) error {
			_, err := analysis.Tracks(ctx, s.Trace, id)
			return err
		}, func() { w.desk.ShowTrack(s.Index, id) })
		return nil
	})
	entry.Offer()
}

// pickSome is a list of checks, and a function that returns those that are ticked.
func pickSome[T comparable](env *widgets.Env, items, ticked []T, label func(T) string) (fyne.CanvasObject, func() []T) {
	list := container.NewVBox()
	scroll := container.NewVScroll(list)
	for _, item := range items {
		check := widgets.NewCheck(env, widgets.Printable(label(item)), slices.Contains(ticked, item))
		check.OnFocus = func() {
			top := check.Position().Y
			scroll.ScrollToOffset(fyne.NewPos(0, min(max(scroll.Offset.Y, top+check.Size().Height-scroll.Size().Height), top)))
		}
		list.Objects = append(list.Objects, check)
	}
	return scroll, func() (picked []T) {
		for i, check := range list.Objects {
			if check.(*widgets.Check).Checked {
				picked = append(picked, items[i])
			}
		}
		return picked
	}
}

func (w *Window) askPair() {
	notes := w.desk.Active().Notes
	types := slices.Compact(slices.Sorted(slices.Values(w.desk.Subject().Trace.Events.Types)))
	types = slices.DeleteFunc(types, func(name string) bool { return name == "" })
	start := widgets.NewSelect(w.env, types, widgets.Printable)
	stop := widgets.NewSelect(w.env, types, widgets.Printable)
	list, kept := pickSome(w.env, notes.Pairs, notes.Pairs, func(pair [2]string) string { return analysis.PairName(pair[0], pair[1]) })
	top := container.NewVBox(
		widgets.Wrapped("Each span runs from an event of one type to the next of another."),
		form(widget.NewLabel("Start"), start, widget.NewLabel("Stop"), stop))
	size := fyne.NewSize(narrowDialog, 240+30*float32(len(notes.Pairs)))
	w.showDialog("Pair events into spans", container.NewBorder(top, nil, nil, nil, list), size, "Apply", func() error {
		pairs := kept()
		switch first, second := start.SelectedIndex(), stop.SelectedIndex(); {
		case first >= 0 && second >= 0:
			if pair := [2]string{types[first], types[second]}; !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
			w.tabs.choose(model.TabSpans) // where the new spans are listed
		case first >= 0 || second >= 0:
			return errors.New("choose both a start and a stop")
		}
		w.desk.Reshape(pairs, notes.Pauses)
		return nil
	})
	w.Canvas().Focus(start)
}

func (w *Window) askPauses() {
	trace, notes := w.desk.Subject().Trace, w.desk.Active().Notes
	w.env.Loop.Go(context.Background(), func(ctx context.Context) func() {
		spans, err := analysis.Spans(ctx, trace)
		if err != nil {
			return func() { w.tell(err.Error()) }
		}
		names := analysis.Names(spans)
		return func() {
			offered := names[:min(len(names), widgets.MaxOptions)]
			list, picked := pickSome(w.env, offered, notes.Pauses, func(name string) string { return name })
			help := widgets.Wrapped("The ticked spans become the pauses of every table and figure. " +
				"With none, the trace's own pauses count.")
			size := fyne.NewSize(narrowDialog, min(190+30*float32(len(names)), tallDialog))
			w.showDialog("What counts as a pause", container.NewBorder(help, nil, nil, nil, list), size, "Apply", func() error {
				if w.desk.Scene != nil {
					w.desk.Reshape(notes.Pairs, picked())
				}
				return nil
			})
			w.Canvas().FocusNext() // round from the last button to the first box
		}
	})
}

func (w *Window) askAlignment() {
	d := w.desk
	ways := []scenes.Alignment{scenes.AlignAuto, scenes.AlignWall, scenes.AlignStart}
	titles := []string{"Wall clock if they overlap, else start", "Wall clock", "Start"}
	way := widgets.NewSelect(w.env, titles, widgets.Printable)
	way.SetSelectedIndex(slices.Index(ways, d.Alignment))
	entry := widgets.NewEntry(w.env, "such as 1.5s or -200ms")
	if offset := d.Active().Offset; offset != 0 {
		entry.Text = model.FormatDuration(offset)
	}
	move := widget.NewLabel("Then move " + widgets.Short(d.Active().Source.Name) + " by")
	body := form(widget.NewLabel("Align by"), way, move, entry)
	w.showDialog("Align the traces", body, fyne.NewSize(narrowDialog+60, 0), "Apply", func() (err error) {
		var offset model.Time
		text, earlier := strings.CutPrefix(strings.TrimSpace(entry.Text), "-")
		if text != "" {
			offset, err = model.ParseDuration(text)
		}
		if earlier {
			offset = -offset
		}
		if err == nil {
			d.SetAlignment(ways[way.SelectedIndex()], offset)
		}
		return err
	})
	entry.Offer()
}

// sendToProgram sends a request to a live program. Writing to the connection may wait.
func (w *Window) sendToProgram(request func() error) {
	w.env.Loop.Go(context.Background(), func(context.Context) func() {
		if err := request(); err != nil {
			return func() { w.tell(err.Error()) }
		}
		return w.status.update
	})
}

func (w *Window) askFilters() {
	remote := w.desk.Subject().Trace.Remote
	filters := remote.Filters()
	headings := container.NewGridWithRows(1, heading("Pause after"), heading("Every Nth"), heading("Delay"))
	grid := form(heading("Send"), headings)
	var reads []func() error
	for i := range filters[:min(len(filters), widgets.MaxOptions)] {
		filter := &filters[i]
		enabled := widgets.NewCheck(w.env, widgets.Printable(filter.Name), filter.Enabled)
		pause := widgets.NewCheck(w.env, "", filter.Pause)
		period, delay := widgets.NewEntry(w.env, ""), widgets.NewEntry(w.env, "")
		period.Text = strconv.Itoa(filter.Period)
		delay.Text = model.FormatDuration(filter.Delay)
		grid.Objects = append(grid.Objects, enabled, container.NewGridWithRows(1, pause, period, delay))
		reads = append(reads, func() (err error) {
			filter.Enabled, filter.Pause = enabled.Checked, pause.Checked
			filter.Period, err = strconv.Atoi(period.Text)
			if err != nil || filter.Period < 1 {
				return fmt.Errorf("%q is not a whole number from 1 up", period.Text)
			}
			filter.Delay, err = model.ParseDuration(delay.Text)
			return err
		})
	}
	size := fyne.NewSize(wideDialog, min(170+34*float32(len(filters)), tallDialog))
	w.showDialog("Event filters", container.NewVScroll(container.NewVBox(grid)), size, "Apply", func() error {
		for _, read := range reads {
			if err := read(); err != nil {
				return err
			}
		}
		w.sendToProgram(func() error { return remote.SetFilters(filters) })
		return nil
	})
}
