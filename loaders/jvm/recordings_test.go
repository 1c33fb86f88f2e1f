package jvm

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

func dialects() map[string]hotspot.Collector {
	return map[string]hotspot.Collector{
		"8-g1": hotspot.G1, "8-g1-plain": hotspot.G1, "8-g1-finest": hotspot.G1, "8-g1-one-thread": hotspot.G1,
		"8-g1-noisy": hotspot.G1,
		"8-serial":   hotspot.Serial, "8-parallel": hotspot.Parallel, "8-cms": hotspot.CMS, "11-cms": hotspot.CMS,
		"11-serial": hotspot.Serial, "11-serial-plain": hotspot.Serial,
		"11-g1": hotspot.G1, "17-g1": hotspot.G1, "21-g1": hotspot.G1, "25-g1": hotspot.G1, "21-g1-decorated": hotspot.G1,
		"11-g1-trace": hotspot.G1, "17-g1-trace": hotspot.G1, "21-g1-trace": hotspot.G1, "25-g1-trace": hotspot.G1,
		"25-serial": hotspot.Serial, "25-parallel": hotspot.Parallel, "21-zgc": hotspot.ZGC, "25-zgc": hotspot.ZGC,
		"25-shenandoah": hotspot.Shenandoah,
	}
}

// endLines totals a unified log's pauses with a regular expression, folding a Full GC into a young pause around it.
func endLines(log string) (sum totals) {
	end := regexp.MustCompile(`(?m)GC\((\d+)\) (?:[yYO]: )?(Pause (?:Young|Full|Remark|Cleanup|Init|Final|Degenerated|Mark Start|Mark End|Relocate Start).*) ([\d.]+)ms$`)
	ends := end.FindAllStringSubmatch(log, -1)
	for i, match := range ends {
		if strings.HasPrefix(match[2], "Pause Full") {
			sum.full++
			id, _ := strconv.Atoi(match[1])
			if i+1 < len(ends) && ends[i+1][1] == strconv.Itoa(id-1) && strings.HasPrefix(ends[i+1][2], "Pause Young") {
				continue
			}
		}
		ms, _ := strconv.ParseFloat(match[3], 64)
		length := model.Time(math.Round(ms * 1e6))
		sum.count++
		sum.total += length
		sum.longest = max(sum.longest, length)
	}
	sum.failed = strings.Count(log, "(Evacuation Failure") + strings.Count(log, "To-space exhausted") +
		strings.Count(log, "Promotion failed")
	return sum
}

func TestRecordings(t *testing.T) {
	for name, collector := range dialects() {
		t.Run(name, func(t *testing.T) {
			log := recording(t, name)
			trace := load(t, log)
			got, figures := totalsOf(trace), figuresOf(t, trace)
			if figures.Collector != collector || len(trace.Runs) != 1 || trace.Runs[0].Uptime != 0 ||
				trace.Pauses.Overlaps() {
				t.Errorf("got collector %q, runs %v; want its own collector, and one run from uptime 0 whose pauses do not overlap",
					figures.Collector, trace.Runs)
			}
			if len(trace.Notices) > 0 {
				t.Errorf("a whole log has notices: %s; want none", noticesOf(trace))
			}
			if !strings.HasPrefix(name, "8-") {
				if want := endLines(log); got != want {
					t.Errorf("got %+v, want %+v", got, want)
				}
			} else {
				heads := len(regexp.MustCompile(`\[(GC (pause|remark|cleanup|\()|Full GC)`).FindAllString(log, -1))
				heads -= strings.Count(log, "[YG occupancy")
				if got.count != heads {
					t.Errorf("%d pauses, want %d", got.count, heads)
				}
			}
			if stops := strings.Count(log, `Safepoint "`) + strings.Count(log, "threads were stopped"); stops > 0 {
				// Every pause lies in a safepoint, so the JVM's two measurements bound each other.
				s := figures.Safepoints
				forGC := s.Total - s.NotGCTotal
				if s.Count != stops || forGC < got.total-model.Time(got.count)*model.Microsecond {
					t.Errorf("got %d safepoints of %d, of which %s are for pauses of %s; want all of them, covering the pauses",
						s.Count, stops, forGC, got.total)
				}
			}
			render(t, trace)
		})
	}
}

func TestTraceGen0TimeAgreesWithTheJVM(t *testing.T) {
	for _, name := range []string{"8-g1", "8-g1-finest", "8-g1-one-thread"} {
		log := recording(t, name)
		figures := figuresOf(t, load(t, log))
		ours, theirs := figures.Evacuation, figures.TraceGen0Time
		if !strings.Contains(log, "Young GC Pauses: "+strings.Repeat(" ", 8-len(strconv.Itoa(theirs.Young)))+
			strconv.Itoa(theirs.Young)) {
			t.Errorf("%s: the block is misread: %+v; want the counts that the log prints", name, theirs)
		}
		if ours.Count != theirs.Count || ours.Young != theirs.Young || ours.Mixed != theirs.Mixed {
			t.Errorf("%s: counted %+v, the JVM %+v; want the same", name, ours, theirs)
		}
		if name == "8-g1" && (*figures.EvacuationFailures == 0 ||
			ours.Young+ours.Mixed-ours.Count != *figures.EvacuationFailures) {
			t.Errorf("%s: got %d failures, counts %+v; want the failures that the log names, left out of the count",
				name, *figures.EvacuationFailures, ours)
		}
		near := func(what string, a, b model.Time) {
			if max(a-b, b-a) > 100*model.Microsecond {
				t.Errorf("%s: %s is %s, the JVM's %s; want them within 100 µs", name, what, a, b)
			}
		}
		near("mean", *ours.Mean, *theirs.Mean)
		near("deviation", *ours.Deviation, *theirs.Deviation)
		near("max", *ours.Max, *theirs.Max)
		for part, figure := range theirs.Parts {
			if computed, found := ours.Parts[part]; found {
				near(part, computed.Mean, figure.Mean)
			} else if part != "Stop World" && part != "Yields" {
				t.Errorf("%s: %s is not computed", name, part)
			}
		}
		if _, found := theirs.Parts["Stop World"]; !found || len(theirs.Parts) < 12 {
			t.Errorf("%s: the JVM's parts are %v; want at least 12, with Stop World", name, theirs.Parts)
		}
	}
}

func TestWorkerLanesHoldTheLoggedValues(t *testing.T) {
	for name, pattern := range map[string]string{
		"8-g1-finest": `Object Copy \(ms\): +([\d.]+) +([\d.]+)`, "8-g1-one-thread": `Object Copy \(ms\): +([\d.]+)`,
		"11-g1-trace": `Object Copy.*\n.*GC\(0\) +([\d.]+) +([\d.]+)`,
		"17-g1-trace": `Object Copy.*\n.*GC\(0\) +([\d.]+) +([\d.]+)`,
		"21-g1-trace": `Object Copy.*\n.*GC\(0\) +([\d.]+) +([\d.]+)`,
		"25-g1-trace": `Object Copy.*\n.*GC\(0\) +([\d.]+) +([\d.]+)`,
	} {
		log := recording(t, name)
		trace := load(t, log)
		pause := trace.Pauses.At(0)
		fetch := shapeOf[model.Closeup](t, trace, "workers").Fetch
		if _, accepted := fetch(model.Range{To: model.Hour}); accepted {
			t.Errorf("%s: a wide range is not refused", name)
		}
		marks, _ := fetch(pause.Range)
		for worker, logged := range regexp.MustCompile(pattern).FindStringSubmatch(log)[1:] {
			want := scan.ReadNumber([]byte(logged)).Times(model.Millisecond)
			i := slices.IndexFunc(marks, func(m model.Mark) bool { return m.Row == worker && m.Name == "Object Copy" })
			if want > 0 && (i < 0 || want-marks[i].Length() > 200*model.Microsecond || marks[i].Length() > want) {
				t.Errorf("%s: worker %d copies for %s, but the marks are %v", name, worker, want, marks)
			}
		}
		phases, _ := shapeOf[model.Closeup](t, trace, "phases").Fetch(pause.Range)
		for _, mark := range append(phases, marks...) {
			if mark.Clip(pause.Range) != mark.Range {
				t.Errorf("%s: %v lies outside its pause", name, mark)
			}
		}
		facts := details(t, trace, 0)
		if facts["Phases/Object Copy"] == "" || facts["Memory/Eden"] == "" || facts["CPU/Real"] == "" {
			t.Errorf("%s: the inspector has %v; want Object Copy, Eden and Real", name, facts)
		}
	}
}

func TestSpacesAddUpToTheHeap(t *testing.T) {
	for name, collector := range dialects() {
		if collector == hotspot.ZGC || collector == hotspot.Shenandoah || strings.HasSuffix(name, "plain") {
			continue
		}
		d := newDecoder(strings.NewReader(recording(t, name)), scan.PieceSize)
		if err := d.Advance(t.Context(), d.input.(*strings.Reader).Size(), true); err != nil {
			t.Fatal(err)
		}
		checked := 0
		for c := range d.builder.View(true).In(model.Everything()) {
			if c.Detail == nil || !hotspot.Known(c.Detail.Spaces[hotspot.SpaceOld].After) {
				continue
			}
			var before, after float32
			for _, space := range c.Detail.Spaces[:hotspot.SpaceMeta] {
				if hotspot.Known(space.After) {
					before += space.Before
					after += space.After
				}
			}
			// Regions count as full, and sizes are rounded down to a megabyte.
			const megabyte = 1 << 20
			over := float32(megabyte)
			if collector == hotspot.G1 && !strings.HasPrefix(name, "8-") {
				over = 12 * megabyte
			}
			checked++
			if before < c.Heap.Before-megabyte || before > c.Heap.Before+over || after < c.Heap.After-megabyte ||
				after > c.Heap.After+over {
				t.Fatalf("%s at %s: the spaces are %v, the heap %v; want the spaces to add up to the heap",
					name, c.From, c.Detail.Spaces, c.Heap)
			}
		}
		if checked == 0 {
			t.Errorf("%s: no pause has spaces", name)
		}
	}
}

func TestThePlainHeapChartHasTheLoggedSizes(t *testing.T) {
	var log strings.Builder
	const pauses = 3*model.PackedBlock + 5
	for i := range 2 * pauses { // in two runs
		name := []string{"Young (Normal) (G1 Evacuation Pause)", "Remark"}[i%7/6]
		fmt.Fprintf(&log, "[%d.002s][info][gc] GC(%[1]d) Pause %s %dM->%dM(9G) 2.000ms\n", i%pauses, name, 100+i, 1+i%50)
	}
	trace := load(t, log.String())
	layers := shapeOf[model.Chart](t, trace, "heap").Layers
	used, afterGC := layers[0].Series, layers[1].Series
	for i, pause := range trace.Pauses.In(model.Everything()) {
		got := make([]model.Extremes[float64], 1)
		used.Columns([]model.Time{pause.From + 1, pause.To - 1}, got)
		before := float64(100+i) * (1 << 20)
		after := float64(1+i%50) * (1 << 20)
		if math.Abs(got[0].Max/before-1) > 0.01 || math.Abs(got[0].Min/after-1) > 0.01 {
			t.Fatalf("pause %d is charted as %v; want its sizes within 1%%", i, got)
		}
		if i%7 != 6 && i != pauses-1 && afterGC.At(pause.To) != after {
			t.Fatalf("after pause %d the chart has %v; want the pause's size after", i, afterGC.At(pause.To))
		}
	}
	if used.Len() != 4*pauses+1 || used.Extremes(0, used.Len()).Max != (99+2*pauses)<<20 {
		t.Errorf("got %d samples, %v; want four for each pause and one more, up to the largest size",
			used.Len(), used.Extremes(0, used.Len()))
	}
}

func TestShenandoahsHeapAfterGCIsThatAfterEvacuation(t *testing.T) {
	log := recording(t, "25-shenandoah")
	want := len(regexp.MustCompile(`Pause Final Update Refs [\d.]+ms|Pause (Degenerated|Full).*ms\n`).FindAllString(log, -1))
	layers := shapeOf[model.Chart](t, load(t, log), "heap").Layers
	if got := layers[1].Series.Len(); layers[1].Name != "after GC" || got == 0 || got > want {
		t.Errorf("%d samples of %s, for %d collections", got, layers[1].Name, want)
	}
}

func TestRawLogFollowsTheAxis(t *testing.T) {
	for _, name := range []string{"21-g1", "8-g1", "8-g1-plain", "25-zgc"} {
		log := recording(t, name)
		trace := load(t, log)
		all := events(t, trace)
		lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		if len(all) != len(lines) || trace.EventCount != int64(len(lines)) {
			t.Fatalf("%s: got %d events, %d counted, of %d lines; want all three equal", name, len(all), trace.EventCount, len(lines))
		}
		inPause := 0
		for i, event := range all {
			if text := string(trace.Events.Codec.Describe(nil, event)); text != strings.TrimRight(lines[i], " ") {
				t.Fatalf("%s: event %d is %q, want %q", name, i, text, lines[i])
			}
			if i > 0 && event.Time < all[i-1].Time || event.Time > trace.Duration {
				t.Fatalf("%s: event %d is out of order", name, i)
			}
			first, end := trace.Pauses.Starting(model.Range{To: event.Time + 1})
			if event.Type == int32(scan.LinePause) && end > first && event.Time <= trace.Pauses.At(end-1).To {
				inPause++
			}
		}
		if inPause < trace.Pauses.Len() {
			t.Errorf("%s: only %d lines of %d pauses lie within them; want at least one for each",
				name, inPause, trace.Pauses.Len())
		}
	}
}

func TestFiguresOfAdjacentRangesAddUp(t *testing.T) {
	trace := load(t, recording(t, "21-g1"))
	of := func(r model.Range) *hotspot.RuntimeStats {
		f, _ := trace.RuntimeStats(t.Context(), r)
		return f.(*hotspot.RuntimeStats)
	}
	whole := of(model.Everything())
	a := of(model.Range{To: trace.Duration / 2})
	b := of(model.Range{From: trace.Duration / 2, To: model.Forever})
	if a.Evacuation.Count == 0 || b.Evacuation.Count == 0 ||
		a.Evacuation.Count+b.Evacuation.Count != whole.Evacuation.Count ||
		*a.Allocated+*b.Allocated != *whole.Allocated || a.Safepoints.Total+b.Safepoints.Total != whole.Safepoints.Total {
		t.Errorf("%+v and %+v do not make %+v", a, b, whole)
	}
}

// Troubles allocates 2,000 blocks of 1,016 bytes in each step, of which the last eden's worth is never collected.
func TestAllocationMatchesTheProgram(t *testing.T) {
	for _, name := range []string{"cache-g1", "cache-serial"} {
		const want = (800*2000 + 24*1024) * 1016
		if got := *figuresOf(t, load(t, recording(t, name))).Allocated; got < want*95/100 || got > want*103/100 {
			t.Errorf("%s: allocated %d, want about %d", name, got, want)
		}
	}
}
