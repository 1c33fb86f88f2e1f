package ui

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"fermata/loaders"
	"fermata/model"
	"fermata/model/ordering"
	"fermata/ui/desk"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

const separator = string(filepath.Separator)

// picker is a path that can be typed, over a list of its folder. Fyne's own file dialogs have no path field, list
// folders on the window's goroutine, and empty a file before the program can refuse it.
type picker struct {
	content  fyne.CanvasObject
	path     *widgets.Entry
	list     *widgets.TableView
	onChosen func()

	folder  string // that is listed
	base    string // of relative paths
	saving  bool   // the name stays while the user changes folders
	picking bool   // the path is being set from the list
	listing task.Latest

	tracesOnly bool
}

func newPicker(w *Window, path string, saving bool) *picker {
	p := &picker{path: widgets.NewEntry(w.env, "A path, or tcp://HOST:PORT"), list: widgets.NewTableView(w.env), saving: saving}
	p.listing.Loop, p.path.Text = w.env.Loop, path
	p.base, _ = filepath.Split(path)
	p.path.OnChanged = func(string) { p.typed() }
	p.path.OnSubmitted = func(string) { p.submit() }
	p.path.OnKey = func(event *fyne.KeyEvent) bool {
		step, steps := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[event.Name]
		if steps {
			p.list.Step(step)
			p.list.Repaint()
		}
		return steps
	}
	p.list.OnPick = p.pick
	p.list.OnActivate = func(*model.Table, int) { p.submit() }
	up := widgets.NewButton(w.env, "", theme.MoveUpIcon(), "Go up a folder", func() { p.enter(filepath.Dir(filepath.Clean(p.folder))) })
	home := widgets.NewButton(w.env, "", theme.HomeIcon(), "Go to the home folder", func() { p.enter("~") })
	p.content = container.NewBorder(container.NewBorder(nil, nil, nil, container.NewHBox(up, home), p.path), nil, nil, nil, p.list)
	p.typed()
	return p
}

// value is the path with ~ expanded. A bare name is in the folder that was listed before it was typed.
func (p *picker) value() string {
	text := strings.TrimSpace(p.path.Text)
	if home, err := os.UserHomeDir(); err == nil && (text == "~" || strings.HasPrefix(text, "~"+separator)) {
		return home + text[1:]
	}
	if !filepath.IsAbs(text) && !isAddress(text) {
		return p.base + text
	}
	return text
}

func (p *picker) set(text string) {
	p.path.SetText(text)
	p.path.CursorColumn = len([]rune(text))
	p.path.Refresh()
}

func (p *picker) enter(folder string) {
	name := ""
	if p.saving {
		_, name = filepath.Split(p.value())
	}
	p.set(strings.TrimSuffix(folder, separator) + separator + name)
	p.typed()
	p.base = p.folder
}

func (p *picker) pick(t *model.Table, row int) {
	if name := t.Cell(row, 0).Text; !p.saving || !strings.HasSuffix(name, separator) {
		p.picking = true
		p.set(p.folder + name)
		p.picking = false
	}
}

// submit goes into a folder that is chosen in the list, and else hands the path on.
func (p *picker) submit() {
	if t, row := p.list.Selection(); row >= 0 && strings.HasSuffix(t.Cell(row, 0).Text, separator) {
		p.enter(p.folder + t.Cell(row, 0).Text)
	} else {
		p.onChosen()
	}
}

func (p *picker) typed() {
	if p.picking {
		return
	}
	folder, name := filepath.Split(p.value())
	if p.saving {
		name = ""
	}
	p.list.SetFilter(name)
	if folder == p.folder && folder != "" {
		return
	}
	p.folder = folder
	p.relist()
}

func (p *picker) relist() {
	folder, tracesOnly := p.folder, p.tracesOnly
	p.listing.Replace(func(ctx context.Context) func() {
		table, message := listFolder(ctx, folder, tracesOnly)
		return func() { p.list.SetTable(table, model.Value.String, message) }
	})
}

func isAddress(text string) bool {
	return strings.Contains(text, "://") || strings.HasPrefix(text, "unix:")
}

func listFolder(ctx context.Context, folder string, tracesOnly bool) (*model.Table, string) {
	if isAddress(folder) {
		return nil, "Open connects to this address"
	}
	entries, err := os.ReadDir(filepath.Clean(folder))
	if err != nil {
		return nil, widgets.Sentence(errors.Unwrap(err))
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return ordering.CompareNames(a.Name(), b.Name()) })
	var folders, files []model.Row
	for _, entry := range entries {
		if ctx.Err() != nil {
			return nil, ""
		}
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		if err != nil || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		changed := model.Text(info.ModTime().Format(time.DateOnly + " 15:04"))
		if info.IsDir() {
			folders = append(folders, model.Row{Cells: []model.Value{model.Text(entry.Name() + separator), {}, changed}})
		} else if !tracesOnly || loaders.SeemsTrace(path) {
			files = append(files, model.Row{Cells: []model.Value{model.Text(entry.Name()), model.Bytes(info.Size()), changed}})
		}
	}
	headings := []model.Heading{{Title: "Name"}, {Title: "Size", Unit: model.UnitBytes}, {Title: "Changed"}}
	table := model.NewTable(headings, slices.Concat(folders, files))
	if tracesOnly {
		return table, "This folder holds no trace"
	}
	return table, "This folder is empty"
}

// startFolder is that of the open trace, or else the working folder.
func (w *Window) startFolder() string {
	folder, _ := os.Getwd() // with none, the picker starts at the root
	if w.desk.Scene != nil && desk.Path(w.desk.Active().Source) != "" {
		folder = filepath.Dir(desk.Path(w.desk.Active().Source))
	}
	return strings.TrimSuffix(folder, separator) + separator
}

func (w *Window) askOpen(title string, add bool) {
	p := newPicker(w, w.startFolder(), false)
	only := widgets.NewCheck(w.env, "Show traces only", false)
	only.OnChanged = func(on bool) {
		p.tracesOnly, w.tracesOnly = on, on
		p.list.Reset()
		p.relist()
	}
	only.SetChecked(w.tracesOnly)
	body := container.NewBorder(nil, only, nil, nil, p.content)
	w.showDialog(title, body, fyne.NewSize(wideDialog, tallDialog), "Open", func() error {
		w.resolving.Cancel()
		paths, request := []string{p.value()}, desk.Request{Add: add}
		w.dialog.await(func(ctx context.Context) (err error) {
			request.Sources, err = w.resolve(ctx, paths)
			return err
		}, func() { w.desk.Open(request) })
		return nil
	})
	p.onChosen = w.dialog.try
	p.path.Offer()
}
