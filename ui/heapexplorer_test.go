package ui

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/bands"
	"fermata/timeline/figure"
	"fermata/ui/explorer"
)

func exploring(t *testing.T) (*user, *explorer.Pane) {
	u := newUser(t)
	u.open(corpus.Testdata("hp/thunks.hp.gz"))
	u.tab(model.TabHeapProfile)
	return u, u.tabs.heap
}

// states tells of the first rows whether each is plotted, among the others, or hidden.
func states(e *explorer.Pane, rows int) string {
	var states []string
	for _, swatch := range e.Table.Screen().Swatches[:rows] {
		switch {
		case !swatch.Shown:
			states = append(states, "hidden")
		case swatch.Tone == model.ToneOthers:
			states = append(states, "other")
		default:
			states = append(states, "plotted")
		}
	}
	return strings.Join(states, " ")
}

func TestTheHeapTableDrivesTheChart(t *testing.T) {
	u, e := exploring(t)
	swatch, second := image.Pt(15, 34), image.Pt(80, 55)
	whole := u.picture(e.Chart)
	u.click(e.Table, swatch)
	wantEqual(u, states(e, 2), "hidden plotted", "a click on a swatch hides its band")
	u.wantOtherBytes(u.picture(e.Chart), whole, "the chart changes")
	u.tap("Show all")
	u.wantSameBytes(u.picture(e.Chart), whole, "Show all brings it back")

	u.click(e.Table, second)
	u.tap("Isolate")
	wantEqual(u, states(e, 3), "hidden plotted hidden", "the selected band is isolated")
	u.tap("Show all")
	e.Choose(map[string]string{"top": "0"})
	u.settle()
	u.click(e.Table, swatch)
	wantEqual(u, states(e, 2), "plotted other", "a band among the others can be plotted")

	e.Filter.SetText("arr_words")
	u.settle()
	wantEqual(u, e.Table.Screen().Total, 1, "the filter narrows the table")
	_, shown, rows := u.tabs.showing()
	wantEqual(u, fmt.Sprint(shown.(*figure.Bands).Table().Len, rows.Len), "1 1", "and what is exported")
}

func TestTheHeapChartSelectsRowsAndFollowsTheSelection(t *testing.T) {
	u, e := exploring(t)
	size := e.Chart.Pixels
	u.click(e.Chart, image.Pt(size.X*2/3, size.Y-32))
	wantEqual(u, e.Table.Screen().Selected, 0, "a click on the lowest band selects the first row")
	peak := e.Table.Screen().Cells[0][bands.PeakColumn]
	u.desk.Select(model.Range{To: u.trace().Duration / 3}, "")
	u.settle()
	wantOther(u, e.Table.Screen().Cells[0][bands.PeakColumn], peak, "the peak is that of the selection")
	e.Choose(map[string]string{figure.GroupKey: "type"})
	u.settle()
	u.wantText(e.Chart.Message, "-hy", "a grouping with no data says how to record it")
}

func TestMainColumnsStayInSight(t *testing.T) {
	u := opening(t, java)
	u.tab(model.TabPauses)
	grid := u.tabs.pages.table
	for _, width := range []float32{1024, 640} {
		u.Resize(fyne.NewSize(width, 700))
		u.settle()
		for _, title := range []string{"Count", "Total", "p99", "Max"} {
			wantMember(u, grid.InSight(), title, "the columns in sight")
		}
	}
	u.Resize(fyne.NewSize(2200, 700))
	u.settle()
	wantEqual(u, len(grid.InSight()), len(grid.Screen().Headings), "a wide window has every column")
}

func TestTheInspectorGivesWayToTheTracks(t *testing.T) {
	u := opening(t, java)
	for width, want := range map[float32]float32{1400: usualInspector, 1024: 1024 - tracksWidth, 900: 0} {
		u.Resize(fyne.NewSize(width, 700))
		wantEqual(u, u.side.Shown(), want, fmt.Sprint("the inspector's width in ", width))
	}
	u.Resize(fyne.NewSize(900, 700))
	u.command("fold-inspector").try()
	wantEqual(u, u.side.Shown(), leastInspector, "the user can open it all the same")
}

func TestFoldersListNumbersInOrder(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"p10", "p2", "p1"} {
		u.must(os.MkdirAll(u.path("pods/"+name), 0o700))
	}
	rows, _ := listFolder(t.Context(), u.path("pods"), false)
	wantEqual(u, rows.Cell(1, 0).Text, "p2"+separator, "the second folder")
}
