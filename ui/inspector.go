package ui

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/figures"
	"fermata/ui/task"
	"fermata/ui/verdicts"
	"fermata/ui/widgets"
)

const sideMapHeight, sideMapShare = 250, 0.33

// inspector describes what was clicked, the cursor and the selection. Each has its own worker, so that a slow
// explanation never holds up the figures while the user drags.
type inspector struct {
	w       *Window
	content *fyne.Container
	page    *widgets.Page
	heapMap *figures.View

	pointed, figures, explained sections

	indexing task.Latest // of the threads, ahead of the first question about them
	indexed  bool

	judging task.Latest
	verdict widgets.Content // of the whole trace; nil until it is known
}

// sections is one part of the inspector's page.
type sections struct {
	work  task.Latest
	shown []model.Section
}

func newInspector(w *Window) *inspector {
	n := &inspector{w: w, page: widgets.NewPage(w.env), heapMap: figures.NewView(w.env, w.desk)}
	n.pointed.work.Loop, n.figures.work.Loop, n.explained.work.Loop = w.env.Loop, w.env.Loop, w.env.Loop
	n.judging.Loop = w.env.Loop
	n.indexing.Loop = w.env.Loop
	n.page.OnPanel, n.heapMap.OnPanel = true, true
	n.heapMap.Hidden = true
	n.content = widgets.Footed(n.page, n.heapMap, sideMapHeight, sideMapShare)
	return n
}

func (n *inspector) fold() {
	defer n.w.keepKeyboard(n.content)()
	n.w.side.Toggle()
}

func (n *inspector) update(change desk.Change) {
	d := n.w.desk
	if change.Has(desk.Documents) {
		for _, part := range []*sections{&n.pointed, &n.figures, &n.explained} {
			part.work.Cancel()
			part.shown = nil
		}
		n.judging.Cancel()
		n.indexing.Cancel()
		n.indexed = false
		n.verdict = nil
		n.page.SetContent(widgets.Stack())
		n.heapMap.Clear()
	}
	if d.Scene == nil {
		return
	}
	if change.Has(desk.Cursor) || change.Has(desk.Data|desk.Viewport) && d.Hit.Details == nil && d.Overlay.Cursor != nil {
		n.fill(&n.pointed, n.describePointed)
	}
	if change.Has(desk.Data) {
		n.judging.Run(n.judge)
		n.indexing.Run(n.index)
	}
	if change.Has(desk.Selection) {
		n.explained.work.Cancel()
		n.explained.shown = nil
	}
	if change.Has(desk.Selection | desk.Data) {
		n.fill(&n.figures, n.describeRange)
		n.fill(&n.explained, n.explain)
	}
	if change.Has(desk.Cursor | desk.Selection | desk.Data) {
		n.updateMap()
	}
}

type describer = func(context.Context) ([]model.Section, error)

// fill asks for a describer once the part's worker is free. A nil one empties the part.
func (n *inspector) fill(part *sections, prepare func() describer) {
	part.work.Run(func() task.Job {
		if n.w.desk.Scene == nil {
			return nil
		}
		describe := prepare()
		return func(ctx context.Context) func() {
			var found []model.Section
			if describe != nil {
				found = orProblem(describe(ctx))
			}
			return func() {
				part.shown = found
				n.show()
				n.showPath()
			}
		}
	})
}

// judge waits for the end of the load, since a verdict on the first part of a trace would mislead.
func (n *inspector) judge() task.Job {
	if n.w.desk.Scene == nil || !n.w.desk.Active().Settled {
		return nil
	}
	s := n.w.desk.Subject()
	s.Range = model.Everything()
	judge := n.w.desk.Verdicts(s)
	writer := verdicts.Writer{Desk: n.w.desk, Subject: s, Copy: n.w.copy}
	return func(ctx context.Context) func() {
		found, err := judge(ctx)
		verdict := writer.Leading(found, func() { n.w.tabs.choose(findingsTab) })
		if len(found) == 0 && err != nil {
			verdict = widgets.Message(widgets.Sentence(err))
		}
		return func() {
			n.verdict = verdict
			n.show()
		}
	}
}

// index is done once, and not for each snapshot of a trace that grows. A failure is told when a question meets it.
func (n *inspector) index() task.Job {
	if n.indexed || n.w.desk.Scene == nil || !n.w.desk.Active().Settled {
		return nil
	}
	n.indexed = true
	threads := n.w.desk.Subject().Trace.Threads
	return func(ctx context.Context) func() {
		_ = sched.Prepare(ctx, threads)
		return nil
	}
}

// showPath draws the path of what was clicked, or else that of the selection. Only a click brings in lanes, which would
// otherwise come and go under a drag.
func (n *inspector) showPath() {
	d := n.w.desk
	pathOf := func(shown []model.Section) model.Path {
		for _, section := range shown {
			if section.Path != nil {
				return section.Path
			}
		}
		return nil
	}
	if path := pathOf(n.pointed.shown); path != nil && d.Hit.Details != nil {
		d.ShowPathLanes(d.Hit.Part, path)
		d.DrawPath(d.Hit.Part, path)
		return
	}
	d.DrawPath(d.View.Part, pathOf(n.explained.shown))
}

// orProblem shows an error after whatever came with it.
func orProblem(found []model.Section, err error) []model.Section {
	if err != nil {
		return append(slices.Clone(found), model.Section{Title: "Not available", Lines: []string{err.Error()}})
	}
	return found
}

func (n *inspector) show() {
	s := n.w.desk.Subject()
	// Where the time went comes straight after the selection's own figures, so that a small window shows it.
	selection, figures := splitFirst(n.figures.shown)
	breakdown, explained := splitFirst(n.explained.shown)
	all := slices.Concat(n.pointed.shown, selection, breakdown, figures, explained)
	content := widgets.Facts(all, s.Format, func(fact model.Fact) { n.w.followFact(s, fact) })
	if n.verdict != nil && len(n.pointed.shown) == 0 && !n.w.desk.Selected() {
		content = widgets.Stack(n.verdict, content)
	}
	n.page.SetContent(content)
}

func splitFirst(all []model.Section) (first, rest []model.Section) {
	n := min(len(all), 1)
	return all[:n], all[n:]
}

func (n *inspector) describePointed() describer {
	d := n.w.desk
	if d.Hit.Details != nil {
		n.page.Rewind()
		return d.Hit.Details
	}
	if d.Overlay.Cursor == nil {
		return nil
	}
	scene, t, timeFormat := d.Scene, *d.Overlay.Cursor, d.Subject().TimeFormat
	view := d.View.Range
	return func(context.Context) ([]model.Section, error) {
		return timeline.Readout(scene, t, timeFormat, view), nil
	}
}

func (n *inspector) describeRange() describer {
	s := n.w.desk.Subject()
	several := len(n.w.desk.Documents) > 1
	return func(ctx context.Context) ([]model.Section, error) {
		found, err := analysis.Brief(s.Trace, s.Range), ctx.Err()
		if len(found) == 0 || s.Trace.Untimed {
			return found, err
		}
		found[0].Title = "Whole trace"
		if s.Range != model.Everything() {
			from, to := s.Ends()
			ends := []model.Fact{{Name: "From", Value: model.Text(from)}, {Name: "To", Value: model.Text(to)}}
			found[0].Title = "Selection"
			found[0].Facts = append(ends, found[0].Facts...)
		}
		if several {
			found[0].Title += ": " + s.Trace.Name
		}
		return found, err
	}
}

func (n *inspector) explain() describer {
	s := n.w.desk.Subject()
	if s.Trace.Untimed || !n.w.desk.Selected() || !n.w.desk.Active().Settled {
		return nil
	}
	return func(ctx context.Context) ([]model.Section, error) {
		if s.Trace.Threads == nil && s.Trace.Stops == nil {
			return nil, nil
		}
		breakdown, err := sched.ExplainRange(ctx, s.Trace, s.Range)
		if err != nil {
			return nil, err
		}
		if s.Trace.Threads == nil {
			return breakdown.Sections(), nil
		}
		more, err := sched.Explain(ctx, s.Trace.Threads, s.Range)
		return append(breakdown.Sections(), more...), err
	}
}

// updateMap keeps a view that follows the cursor in sight, whichever tab is open.
func (n *inspector) updateMap() {
	d, views := n.w.desk, figure.Views()
	i := slices.IndexFunc(views, func(view figure.View) bool {
		return d.Scene != nil && view.FollowsCursor && view.Applies(d.Subject().Trace)
	})
	wanted := i >= 0 && (n.w.bottom.Folded || !n.w.tabs.showsView(views[i].Name))
	if wanted != n.heapMap.Visible() {
		widgets.Reveal(n.heapMap, wanted)
		widgets.Relayout(n.content)
	}
	if wanted {
		n.heapMap.Build(views[i], nil, false)
		n.heapMap.OnMembers = func(hit figure.Hit) { // there is no room to list them here
			n.w.tabs.pages.chosen[views[i].Tab] = viewPage(views[i]).key
			n.w.tabs.choose(views[i].Tab)
			n.w.tabs.pages.listMembers(hit)
		}
	}
}

// followFact goes where a clicked fact leads.
func (w *Window) followFact(s desk.Subject, fact model.Fact) {
	if w.desk.Scene == nil || s.Index >= len(w.desk.Scene.Parts) {
		return
	}
	if fact.Track != "" {
		w.desk.ShowTrack(s.Index, fact.Track)
	}
	if fact.Place != nil {
		w.desk.Jump(s.Index, *fact.Place, timeline.Hit{})
	}
}
