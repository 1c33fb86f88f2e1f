package ghc

import (
	"bytes"
	"slices"
	"testing"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/model"
)

func loadCut(t *testing.T, log []byte, r model.Range) *model.Trace {
	t.Helper()
	var out bytes.Buffer
	check(t, edit.Cut(t.Context(), &out, logs.Index(t, log), r, edit.CutOptions{}))
	return load(t, out.Bytes())
}

func pausesIn(trace *model.Trace, r model.Range) (pauses []model.Range) {
	for _, pause := range trace.Pauses.In(r) {
		pauses = append(pauses, pause.Range)
	}
	return pauses
}

func TestACutKeepsThePausesThatStartInIt(t *testing.T) {
	logs.EachInCorpus(t, func(t *testing.T, _ string, log []byte) {
		whole := load(t, log)
		all := pausesIn(whole, model.Everything())
		for i := 0; i < len(all); i += max(len(all)/6, 1) {
			for _, r := range []model.Range{{From: all[i].From, To: model.Forever}, {To: all[i].From + 1}} {
				if got, want := pausesIn(loadCut(t, log, r), model.Everything()), pausesIn(whole, r); !slices.Equal(got, want) {
					t.Fatalf("%v has %d pauses, and its cut %d", r, len(want), len(got))
				}
			}
		}
	})
}

func TestACutHasTheIdleTimeOfItsRange(t *testing.T) {
	b := newLog(nil)
	b.on(0).run(0, 10, 1, eventlog.ThreadFinished).collect(10, 20, 0, 1).run(500, 600, 2, eventlog.ThreadFinished)
	b.on(1).run(700, 1000, 3, eventlog.ThreadFinished)
	whole := b.bytes()
	for name, log := range map[string][]byte{"whole": whole, "cut short": whole[:len(whole)-2]} {
		r := model.Range{From: 100, To: model.Forever}
		got, want := summary(t, loadCut(t, log, r), model.Everything()), summary(t, load(t, log), r)
		equal(t, name, got.Usage, want.Usage)
		equal(t, name+" running", *got.Running, *want.Running)
	}
}

func TestACutDoesNotMakeAnImpossibleTimeTrue(t *testing.T) {
	b := newLog(nil).on(0).run(10, 20, 1, eventlog.ThreadYielding).add(1000*model.Hour, eventlog.SparkDud).run(30, 40,
		1, eventlog.ThreadFinished)
	b.last = 40
	equal(t, "duration", loadCut(t, b.bytes(), model.Everything()).Duration, 40)
}

func TestTheTablesOfACutLeaveOutWhatWasCountedBeforeIt(t *testing.T) {
	b := newLog(nil).on(0)
	for i := range uint64(4) {
		at := model.Time(i) * 10 * ms
		b.run(at, at+9*ms, 1, eventlog.HeapOverflow).collect(at+9*ms, at+9*ms+10, 0, 1).add(at+9*ms+20,
			eventlog.HeapAllocated, 0, 100*(i+1))
		b.add(at+9*ms+20, eventlog.SparkCounters, 7*(i+1), [6]uint64{})
	}
	trace := loadCut(t, b.bytes(), model.Range{From: 25 * ms, To: model.Forever})
	mentions(t, tableText(table(t, trace, "sparks", model.Everything())), "Capability=All; Total=14;")
	mentions(t, tableText(table(t, trace, "capabilities", model.Everything())), "Allocated=200 B;")
}
