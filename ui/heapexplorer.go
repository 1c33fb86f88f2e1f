package ui

import (
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/explorer"
)

// The explorer needs more room than other tabs.
const (
	explorerWidth = 1100
	explorerShare = 0.52 // of the height
)

// heapExplorer joins the explorer to the window's figures, tables and selection.
type heapExplorer struct {
	*explorer.Pane
	w     *Window
	chart *figureView
}

func newHeapExplorer(w *Window, pages *pagePane) *heapExplorer {
	e := &heapExplorer{w: w, chart: newFigureView(w)}
	choose := func(changes map[string]string) { e.Choose(changes) }
	choices := newChoiceBar(w, choose)
	e.Pane = explorer.New(w.env, explorer.Parts{
		Chart: e.chart, Choices: choices.content, ShowChoices: choices.set,
		Table: pages.newTable(func() desk.Subject { return e.chart.subject }),
		Draw:  func(view figure.View, set map[string]string) { e.chart.build(view, set, false) },
	})
	e.chart.onSet = choose
	e.chart.onBuilt = func(built figure.Figure) { e.Show(built, e.chart.subject.Format) }
	return e
}

func (e *heapExplorer) reset() {
	e.chart.clear()
	e.Clear()
}

func (e *heapExplorer) update(change desk.Change) {
	if !e.w.desk.Active().Settled {
		e.chart.message = "Reading the trace…"
	} else if change.Has(desk.Selection | desk.Data) {
		e.Update()
	}
}

// makeRoom asks the other panes to give way while the explorer shows.
func (e *heapExplorer) makeRoom(shown bool) {
	side, bottom := e.w.side, e.w.bottom
	width, share := float32(tracksWidth), float32(0)
	if shown {
		width, share = explorerWidth, explorerShare
	}
	if side.MainWants != width {
		side.MainWants, bottom.Share = width, share
		side.Arrange()
		bottom.Arrange()
		e.w.toolbar.update(0)
	}
}
