package hotspot_test

import (
	"context"
	"fmt"

	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/regions"
	"fermata/loaders/hotspot/rules"
	"fermata/model"
	"fermata/model/heapmap"
)

func ExampleWriter() {
	const ms, mb = model.Millisecond, 1 << 20
	w := hotspot.NewWriter()
	run := w.StartRun(0)
	run.NoteFlags("-XX:+UseG1GC -XX:MaxHeapSize=64m")

	w.AddRegion(0, regions.Region{Bottom: 1 << 30, Size: mb, Used: mb, Type: "Old"})
	w.AddWork(w.InternWork("Mark Cycle", "", true), model.Range{From: 10 * ms, To: 90 * ms}, 80*ms)

	full := hotspot.Class{Kind: model.Kind{Name: "Full GC", Cause: "System.gc()"}, Category: hotspot.CategoryFull}
	detail := hotspot.NewDetail()
	detail.User, detail.System, detail.Real = 0.04, 0, 0.04
	pause := model.Range{From: 100 * ms, To: 140 * ms}
	w.AddPause(hotspot.Pause{
		Range:  pause,
		Class:  w.InternClass(full),
		ID:     7,
		Heap:   hotspot.Sizes{Before: 60 * mb, After: 10 * mb, Capacity: 64 * mb},
		Detail: &detail,
		Phases: []hotspot.Phase{{Name: "Mark", Length: 30 * ms}, {Name: "Compact", Length: 10 * ms}},
	})
	stop := model.Range{From: 98 * ms, To: 141 * ms}
	held := w.PausesWithin(stop.From, stop.Length())
	w.AddSafepoint(hotspot.Safepoint{Range: stop, Reach: 2 * ms, Operation: "G1CollectFull", Pauses: held})

	w.End(stop.To)

	view := w.View(true)
	trace := view.Trace()
	trace.Rules = rules.For(view)

	fmt.Println(trace.Runtime, model.Bytes(run.HeapLimit), "heap map:", heapmap.Of(trace) != nil)
	sections, _ := trace.DescribePause(context.Background(), trace.Pauses.At(0))
	for _, section := range sections {
		fmt.Printf("%s: %s %s\n", section.Title, section.Facts[0].Name, section.Facts[0].Value)
	}
	for _, rule := range trace.Rules {
		findings, _ := rule.Check(context.Background(), model.Everything(), nil)
		for _, finding := range findings {
			fmt.Printf("%s: %s\n", finding.ID, finding.Headline)
		}
	}
	// Output:
	// [G1] 64 MiB heap map: true
	// Memory: Heap 60 MiB › 10 MiB
	// Phases: Mark 30 ms (75.0%)
	// CPU: User 40 ms
	// Log: GC id 7
	// explicit-gc: System.gc() forced 1 Full GC, taking 40 ms
}
