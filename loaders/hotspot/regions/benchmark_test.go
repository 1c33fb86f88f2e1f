package regions_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"fermata/model/heapmap"
)

// churningLog has 4,096 regions, of which each pause frees some 500 at scattered places, as events or as tables.
func churningLog(pauses int, tables bool) (log []byte) {
	const regions = 4096
	random := rand.New(rand.NewPCG(1, 2))
	table := func(ms, id int, eden []int) {
		kinds := map[int]string{}
		for _, region := range eden {
			kinds[region] = "100%| E|CS"
		}
		log = fmt.Appendf(log, "[%dms][trace][gc,heap,region] GC(%d) Heap Regions: E=young(eden)\n", ms, id)
		for region := range regions {
			bottom, top, kind := 1<<32+region<<20, 1<<32+(region+1)<<20, kinds[region]
			if kind == "" {
				top, kind = bottom, "  0%| F|  "
			}
			log = fmt.Appendf(log, "[%dms][trace][gc,heap,region] GC(%d) |%4d|0x%016x, 0x%016x, 0x%016x|%s|TAMS 0x%016x| PB 0x%016x| Complete \n",
				ms, id, region, bottom, top, bottom+1<<20, kind, bottom, bottom)
		}
	}
	for region := 0; region < regions && !tables; region++ {
		log = append(log, event(1, -1, "COMMIT(FREE)", region, 0)...)
	}
	for id := range pauses {
		ms, eden := 1000*(id+1), random.Perm(regions)[:regions/8]
		if tables {
			table(ms, id, eden)
			table(ms+2, id, nil)
		} else {
			for i, region := range eden {
				log = append(log, event(ms-len(eden)+i, -1, "ALLOC(EDEN)", region, 0)...)
			}
			for _, region := range eden {
				log = append(log, event(ms, id, "CSET(EDEN)", region, 1024)...)
			}
		}
		log = append(log, pauseEnd(ms+2, id)...)
	}
	return log
}

// BenchmarkLoad also reports the memory that the whole trace keeps, as a percentage of the log.
func BenchmarkLoad(b *testing.B) {
	for name, log := range map[string][]byte{"tables": churningLog(40, true), "events": churningLog(400, false)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				load(b, log)
			}
			var without, with runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&without)
			trace := load(b, log)
			runtime.GC()
			runtime.ReadMemStats(&with)
			b.ReportMetric(100*(float64(with.HeapAlloc)-float64(without.HeapAlloc))/float64(len(log)), "%kept")
			b.ReportMetric(float64(heapmap.Of(trace).Len()), "snapshots")
		})
	}
}
