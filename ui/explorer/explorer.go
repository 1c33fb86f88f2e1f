// Package explorer is the pane in which a heap profile's table drives its chart. All that the user does there becomes
// a choice of the figure, so export --set draws the same.
package explorer

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"fermata/model"
	"fermata/model/bands"
	"fermata/model/table"
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/figures"
	"fermata/ui/widgets"
)

const (
	filterWidth = 170
	toolsWidth  = 400 // of the buttons and the filter
	leastTable  = 300
	usualTable  = 570
	tableShare  = 0.45
)

// Pane is the explorer.
type Pane struct {
	Content *fyne.Container
	Chart   *figures.View
	Table   *widgets.TableView
	Filter  *widgets.Entry

	desk                    *desk.Desk
	bar                     *fyne.Container
	choices                 *figures.ChoiceBar
	isolate, hide, showsAll *widgets.Button
	set                     map[string]string
	shown                   *figure.Bands
	offered                 []figure.Choice
}

// New makes the pane, with nothing in it. NewTable makes a table whose rows lead to their places in a subject.
func New(env *widgets.Env, d *desk.Desk, newTable func(*desk.Subject) *widgets.TableView) *Pane {
	p := &Pane{desk: d, Chart: figures.NewView(env, d), Filter: widgets.NewEntry(env, "Filter"), set: map[string]string{}}
	p.Table = newTable(&p.Chart.Subject)
	p.choices = figures.NewChoiceBar(env, p.Choose)
	p.Chart.OnSet, p.Chart.OnBuilt = p.Choose, p.show
	p.Filter.OnChanged = func(text string) {
		p.Table.Reset()
		p.Choose(map[string]string{figure.FilterKey: text, figure.PickKey: ""})
	}
	p.Filter.OnSubmitted = func(string) { p.Table.TakeKeyboard() }
	p.bindTable()
	picked := func(act func(string)) func() { return func() { act(p.set[figure.PickKey]) } }
	p.isolate = widgets.NewButton(env, "Isolate", nil, "Plot only the selected band", picked(p.toggleOnly))
	p.hide = widgets.NewButton(env, "Hide", nil, "Leave the selected band out", picked(p.hideBand))
	p.showsAll = widgets.NewButton(env, "Show all", nil, "Undo the filter, and all plotting and hiding", p.showAll)
	copier := widgets.NewButton(env, "", theme.ContentCopyIcon(), "Copy the table", p.Table.CopyTable)
	p.bar = container.NewHBox(p.choices.Content, layout.NewSpacer(), p.isolate, p.hide, p.showsAll,
		widgets.Wide(filterWidth, p.Filter), copier)
	dock := widgets.NewDock(p.Chart, p.Table, false, leastTable)
	dock.Length, dock.Share = usualTable, tableShare
	p.Content = widgets.Frame(container.New(layout.NewCustomPaddedLayout(3, 2, 4, 6), p.bar), dock.Container, nil)
	return p
}

func (p *Pane) bindTable() {
	name := func(t *model.Table, row int) string { return t.Cell(row, bands.NameColumn).Text }
	jump := p.Table.OnPick
	p.Table.OnPick = func(t *model.Table, row int) {
		jump(t, row)
		p.set[figure.PickKey] = name(t, row)
		p.draw()
	}
	p.Table.OnActivate = func(t *model.Table, row int) { p.toggleOnly(name(t, row)) }
	p.Table.OnSwatch = func(t *model.Table, row int) { p.toggle(name(t, row)) }
	p.Table.OnMenu = func(t *model.Table, row int) []*fyne.MenuItem {
		item := func(label string, act func(string)) *fyne.MenuItem {
			return fyne.NewMenuItem(label, func() { act(name(t, row)) })
		}
		return []*fyne.MenuItem{item("Plot", p.plot), item("Isolate", p.toggleOnly), item("Hide", p.hideBand)}
	}
	// The chart takes its bands from the top of the table.
	p.Table.OnSort = func(order table.Order) {
		rank := ""
		if order.Sorted && order.Descending {
			rank = figure.Ranks()[order.Column]
		}
		p.Choose(map[string]string{figure.RankKey: rank, figure.PickKey: ""})
	}
}

// Clear lets go of the trace, and of the choices that were about its bands.
func (p *Pane) Clear() {
	clear(p.set)
	p.offered = nil
	p.Filter.Text = ""
	p.Filter.Refresh()
	p.Table.Unsort()
	p.Table.Reset()
	p.Chart.Clear()
	p.show(nil)
}

// Update follows the desk.
func (p *Pane) Update(change desk.Change) {
	if !p.desk.Active().Settled {
		p.Chart.Message = "Reading the trace…"
	} else if change.Has(desk.Selection | desk.Data) {
		p.draw()
	}
}

func (p *Pane) draw() {
	views := figure.Views()
	view := views[slices.IndexFunc(views, func(view figure.View) bool { return view.Name == figure.BandsView })]
	p.Chart.Build(view, p.set, false)
}

// Choose changes some of the figure's choices.
func (p *Pane) Choose(changes map[string]string) {
	for key, value := range changes {
		if key == figure.GroupKey && value != p.set[key] {
			p.forgetNames()
		}
		if key == figure.PickKey {
			p.Table.Select(model.Text(value))
		}
		p.set[key] = value
	}
	p.draw()
}

// show takes the figure that was built, which is nil if none could be.
func (p *Pane) show(built figure.Figure) {
	shown, _ := built.(*figure.Bands)
	p.shown = shown
	if shown == nil {
		p.Table.SetTable(nil, nil, "")
	} else {
		shown.Bare = true // the table stands for its legend
		p.Table.Swatch = shown.Tone
		p.Table.SetTable(shown.Table(), p.Chart.Subject.Format, "No band holds “"+p.set[figure.FilterKey]+"”")
		// The table and the filter stand for the other choices.
		p.offered = slices.DeleteFunc(slices.Clone(shown.Choices()), func(choice figure.Choice) bool {
			return choice.Free || choice.Key == figure.RankKey
		})
	}
	for i, choice := range p.offered {
		p.offered[i].Value = cmp.Or(p.set[choice.Key], choice.Value) // also one that could not be built
	}
	p.choices.Set(p.offered, p.Content.Size().Width-toolsWidth)
	picked := p.set[figure.PickKey]
	p.isolate.Set(p.isolate.Text, nil, picked != "" && p.set[figure.OnlyKey] == picked, picked != "")
	p.hide.Set(p.hide.Text, nil, false, picked != "")
	changed := picked + p.set[figure.PlotKey] + p.set[figure.OnlyKey] + p.set[figure.HideKey] + p.set[figure.FilterKey]
	p.showsAll.Set(p.showsAll.Text, nil, false, changed != "")
	widgets.Relayout(p.bar)
}

// Figure returns the chart with its legend, for a picture. It is nil if there is none.
func (p *Pane) Figure() figure.Figure {
	if p.shown == nil {
		return nil
	}
	whole := *p.shown
	whole.Bare = false
	return &whole
}

func (p *Pane) forgetNames() {
	for _, key := range []string{figure.PlotKey, figure.OnlyKey, figure.HideKey, figure.PickKey} {
		delete(p.set, key)
	}
	p.Table.Select(model.Value{})
}

func (p *Pane) showAll() {
	p.forgetNames()
	p.Filter.SetText("")
	p.draw()
}

// list puts a name in one of the choices that are lists, or takes it out.
func (p *Pane) list(key, name string, listed bool) {
	names := strings.Split(p.set[key], bands.BandSeparator)
	names = slices.DeleteFunc(names, func(other string) bool { return other == name || other == "" })
	if listed {
		names = append(names, name)
	}
	p.set[key] = strings.Join(names, bands.BandSeparator)
}

// toggle hides a band that has a colour, and plots any other.
func (p *Pane) toggle(name string) {
	if p.shown == nil {
		return
	}
	tone, _ := p.shown.Tone(name)
	if tone == model.ToneOthers {
		p.plot(name)
	} else {
		p.hideBand(name)
	}
}

// plot adds to the bands that are isolated, if any are.
func (p *Pane) plot(name string) {
	p.list(figure.HideKey, name, false)
	p.list(figure.PlotKey, name, true)
	p.list(figure.OnlyKey, name, p.set[figure.OnlyKey] != "")
	p.Choose(map[string]string{figure.PickKey: ""})
}

func (p *Pane) hideBand(name string) {
	p.list(figure.HideKey, name, true)
	p.list(figure.PlotKey, name, false)
	p.list(figure.OnlyKey, name, false)
	p.Choose(map[string]string{figure.PickKey: ""})
}

func (p *Pane) toggleOnly(name string) {
	p.list(figure.HideKey, name, false)
	if p.set[figure.OnlyKey] == name {
		name = ""
	}
	p.Choose(map[string]string{figure.OnlyKey: name})
}
