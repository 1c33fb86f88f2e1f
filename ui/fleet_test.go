package ui

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
)

// writeLog writes a JVM log with a pause every ten seconds of the given hours, from 12:00 at +02:00.
func (u *user) writeLog(name string, pauseMs int, hours ...int) string {
	var log strings.Builder
	for _, hour := range hours {
		for second := hour * 3600; second < (hour+1)*3600; second += 10 {
			fmt.Fprintf(&log, "[2024-05-01T%02d:%02d:%02d.000+0200][%d.000s][info][gc] ",
				12+hour, second/60%60, second%60, second+1)
			fmt.Fprintf(&log, "GC(%d) Pause Young (Normal) 30M->10M(64M) %d.000ms\n", second/10, pauseMs)
		}
	}
	u.must(os.WriteFile(u.path(name), []byte(log.String()), 0o600))
	return u.path(name)
}

func openingFleet(t *testing.T) *user {
	u := newUser(t)
	u.open(u.writeLog("a.log", 10, 0), u.writeLog("b.log", 12, 0),
		u.writeLog("c.log", 900, 0), u.writeLog("d.log", 11, 0))
	return u
}

func (u *user) openTraces() (open []int) {
	for part := range u.desk.Scene.Parts {
		if u.desk.Scene.Arrangement(part).Open {
			open = append(open, part)
		}
	}
	return open
}

func TestAFleetOpensOnItsTableAndItsOddOne(t *testing.T) {
	u := openingFleet(t)
	wantEqual(u, u.tabs.current, fleetTab, "the tab")
	wantEqual(u, len(u.plot.Frame.Handles()), 4, "the rows")
	wantEqual(u, u.trace().Name, "c.log", "the inspector's trace")
	table, _ := u.tabs.pages.table.Selection()
	wantEqual(u, table.Cell(0, 0).Text, "c.log", "the first row")
}

func TestTheOddOneOfALargeFleetIsInView(t *testing.T) {
	u := newUser(t)
	var paths []string
	for i := range 30 {
		paths = append(paths, u.writeLog(fmt.Sprintf("pod-%02d.log", i), 10, 0))
	}
	u.open(append(paths, u.writeLog("sick.log", 900, 0))...)
	lowest, _ := u.plot.Frame.HandleAt(image.Pt(40, u.plot.Frame.Plot.Max.Y-20))
	wantEqual(u, lowest.Track.Title, "sick.log", "the lowest row in view")
}

func TestAClickInTheSortedFleetTableOpensThatTrace(t *testing.T) {
	u := openingFleet(t)
	view := u.tabs.pages.table
	u.click(view, image.Pt(20, 10))
	u.click(view, image.Pt(20, 24+21+10))
	wantList(u, u.openTraces(), []int{1}, "the open traces")
	wantEqual(u, u.trace().Name, "b.log", "the inspector's trace")
	table, row := view.Selection()
	wantEqual(u, row, 1, "the row stays chosen")
	wantEqual(u, table.Cell(0, 0).Text, "a.log", "the table stays sorted")
}

func TestAClickOnAFleetRowOpensAndClosesIt(t *testing.T) {
	u := openingFleet(t)
	at := image.Pt(40, u.plot.Frame.Plot.Min.Y)
	for h, _ := u.plot.Frame.HandleAt(at); h.Control != timeline.OpenTrace && at.Y < u.plot.Frame.Plot.Max.Y; {
		at.Y += 4
		h, _ = u.plot.Frame.HandleAt(at)
	}
	at.Y += 4
	u.click(u.plot, at)
	wantList(u, u.openTraces(), []int{0}, "the open traces")
	u.click(u.plot, at)
	wantList(u, u.openTraces(), nil, "the open traces")
}

func TestTrackChoicesApplyToAllTraces(t *testing.T) {
	u := openingFleet(t)
	u.desk.HideTrack(u.desk.View.Part, analysis.PausesTrack)
	u.settle()
	wantEqual(u, u.desk.Shows(0, analysis.PausesTrack), true, "another trace keeps its track")
	u.pick(u.trackItems(), "Use these tracks for all")
	wantEqual(u, u.desk.Shows(0, analysis.PausesTrack), false, "another trace keeps its track")
	u.pick(u.trackItems(), "Compare all traces by", "Heap")
	for _, row := range u.plot.Frame.Handles() {
		wantType[model.Chart](u, row.Track.Shape, "each row shows the heap")
	}
}

func TestTimesArePrintedAndReadInTheChosenZone(t *testing.T) {
	u := newUser(t)
	u.open(u.writeLog("gc.log", 10, 0))
	u.pick(u.clockItems(), "In UTC")
	u.wantSaved(`zone = "utc"`, "the zone is a setting")
	u.askGoTo()
	u.enter("10:30")
	wantEqual(u, u.desk.Subject().Format(model.Instant(u.cursor())), "10:30:00.000", "the cursor")
	u.wantWithin(u.cursor(), model.Range{From: 29 * model.Minute, To: 31 * model.Minute}, "the cursor")
}

func TestTimesInALogOfSeveralDaysHaveTheirDate(t *testing.T) {
	u := newUser(t)
	path := u.writeLog("gc.log", 10, 0)
	const nextDay = "[2024-05-02T12:00:00.000+0200][86401.000s][info][gc] GC(360) Pause Young (Normal) 30M->10M(64M) 9.000ms\n"
	u.must(os.WriteFile(path, append(corpus.Read(t, path), nextDay...), 0o600))
	u.open(path)
	u.pick(u.clockItems(), "Automatic")
	u.press("g")
	u.enter("12:10 to 12:20")
	u.wantText(u.inspector.page.Text(), "From: 2024-05-01 12:10:00", "the selection")
	u.tab(eventsTab)
	u.wantPrefix(u.tabs.events.List.Screen().Cells[0][0], "2024-05-01 12:", "an event's time")
}

func TestAFindingSaysWhenItWas(t *testing.T) {
	u := newUser(t)
	u.open(u.writeLog("gc.log", 900, 0))
	u.pick(u.clockItems(), "Automatic")
	u.wantText(u.tabs.pages.text.Text(), "to 12:00:00.000 UTC+02:00", "the findings")
	u.pick(u.clockItems(), "In a named zone", "Asia/Tokyo")
	u.wantText(u.tabs.pages.text.Text(), "to 19:00:00.000 JST", "the findings")
}

func TestAClickOnAnEmptyStretchSkipsIt(t *testing.T) {
	u := newUser(t)
	u.open(u.writeLog("gc.log", 10, 0, 9))
	u.click(u.plot, image.Pt(u.plot.Frame.Axis.X(5*model.Hour), u.plot.Frame.Plot.Min.Y-5))
	at := image.Pt(u.plot.Frame.Axis.X(50*model.Minute), u.plot.Frame.Plot.Min.Y+40)
	axis := u.plot.Frame.Axis
	wantAbove(u, at.X, axis.Left+(axis.Right-axis.Left)/3, "the first hour has grown")
	u.wheel(at, 0, 25)
	u.wantWithin(u.plot.TimeAt(at.X), model.Range{From: 49 * model.Minute, To: 51 * model.Minute}, "its place")
}
