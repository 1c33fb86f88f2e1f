package heapmap

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"fermata/model"
)

const (
	testFree int32 = iota
	testYoung
	testOld
)

func testSpace(tiles int) *Space {
	return &Space{Name: "Heap", Noun: "region", Tiles: tiles, Base: 0x1000, TileBytes: 0x100, Streams: []Stream{
		{Name: "kind", Classes: []TileClass{{Name: "free", Free: true}, {Name: "young"}, {Name: "old"}}},
		{Name: "bytes", Unit: model.UnitBytes},
		{Name: "age", Unit: model.UnitCount, Age: true},
	}}
}

// randomHeap returns a map, and a plain copy of its first two streams at each snapshot.
func randomHeap(seed uint64, snapshots int, each func(*Builder)) (*Map, [][2][]int32) {
	random := rand.New(rand.NewPCG(seed, 1))
	var builder Builder
	var copies [][2][]int32
	const most = 200
	tiles := most
	space := builder.AddSpace(testSpace(tiles))
	now := [2][]int32{slices.Repeat([]int32{NoValue}, most), slices.Repeat([]int32{NoValue}, most)}
	for i := range snapshots {
		for range random.IntN(12) {
			if random.IntN(150) == 0 {
				tiles = 1 + random.IntN(most)
				space.Describe(testSpace(tiles))
				for tile := tiles; tile < most; tile++ {
					now[0][tile], now[1][tile] = NoValue, NoValue
				}
			}
			stream, first := random.IntN(2), random.IntN(tiles)
			value := [2][]int32{{testFree, testFree, testYoung, testOld, NoValue},
				{0, -1, math.MaxInt32, NoValue + 1, random.Int32()}}[stream][random.IntN(5)]
			for tile := first; tile < min(first+1<<random.IntN(8), tiles); tile++ {
				space.Set(stream, tile, value)
				now[stream][tile] = value
			}
		}
		builder.Commit(model.Time(i/3*10), "event")
		copies = append(copies, [2][]int32{slices.Clone(now[0]), slices.Clone(now[1])})
		each(&builder)
	}
	return builder.Snapshot(), copies
}

func sameTiles(got, want []int32) bool {
	for tile := range max(len(got), len(want)) {
		if TileValue(got, tile) != TileValue(want, tile) {
			return false
		}
	}
	return true
}

func plainFree(kinds []int32) (free, longest int) {
	run := 0
	for _, kind := range kinds {
		if run++; kind != testFree {
			run = 0
		}
		free, longest = free+min(run, 1), max(longest, run)
	}
	return free, longest
}

func TestHeapSeeksMatchPlainCopies(t *testing.T) {
	for seed := range uint64(8) {
		heap, copies := randomHeap(seed, 600, func(*Builder) {})
		random := rand.New(rand.NewPCG(seed, 2))
		for stream := range 2 {
			reader := heap.Reader(0, stream)
			for step, i := 0, 0; step < 2000; step++ {
				if i = (i + random.IntN(4)) % len(copies); step%7 == 0 {
					i = random.IntN(len(copies))
				}
				if !sameTiles(reader(i), copies[i][stream]) {
					t.Fatalf("seed %d: stream %d differs at snapshot %d", seed, stream, i)
				}
			}
			if got := reader(-1); len(got) > 0 {
				t.Fatalf("before the first snapshot there are %d values", len(got))
			}
		}
		for i := range copies {
			at := heap.Time(i)
			free, longest := plainFree(copies[i][0])
			if heap.At(at) != i || heap.Free.At(at) != float64(free) || heap.LongestFree.At(at) != float64(longest) {
				t.Fatalf("seed %d, snapshot %d: found %d with %v free and a run of %v, want %d and %d",
					seed, i, heap.At(at), heap.Free.At(at), heap.LongestFree.At(at), free, longest)
			}
		}
	}
}

func TestFreeRunsCrossBlocks(t *testing.T) {
	random, kinds := rand.New(rand.NewPCG(1, 1)), slices.Repeat([]int32{NoValue}, 10_000)
	var set freeTiles
	for range 1000 {
		first, kind := random.IntN(len(kinds)), random.Int32N(3)/2
		for tile := first; tile < min(first+1<<random.IntN(14), len(kinds)); tile++ {
			kinds[tile] = kind
			set.set(tile, kind == testFree)
		}
		if free, longest := plainFree(kinds); set.runs().free != free || set.runs().longest != longest {
			t.Fatalf("got %+v, want %d free and a run of %d", set.runs(), free, longest)
		}
	}
}

func TestHeapSnapshotsStayAsTheyWere(t *testing.T) {
	var readers sync.WaitGroup
	var seen [30][]int32
	_, copies := randomHeap(1, 600, func(builder *Builder) {
		if n := builder.Captured(); n%20 == 0 {
			heap := builder.Snapshot()
			readers.Go(func() { seen[n/20-1] = heap.Values(0, 1, heap.Len()-1) })
		}
	})
	readers.Wait()
	for i, values := range seen {
		if !sameTiles(values, copies[20*i+19][1]) {
			t.Errorf("the map taken after %d snapshots changed", 20*i+20)
		}
	}
}

func TestTileHistoryListsEveryChange(t *testing.T) {
	heap, copies := randomHeap(3, 600, func(*Builder) {})
	for _, tile := range []int{0, 63, 199} {
		table, err := heap.TileHistory(t.Context(), 0, tile)
		if err != nil {
			t.Fatal(err)
		}
		var got, want []model.Time
		for row := range table.Len {
			got = append(got, table.Place(row).From)
			bytes := copies[heap.At(got[row])][1][tile]
			if cell := table.Cell(row, 3); cell != testSpace(0).Streams[1].Value(bytes, 0) {
				t.Fatalf("tile %d, row %d: %v, want %d", tile, row, cell, bytes)
			}
		}
		held := [2]int32{NoValue, NoValue}
		for i, streams := range copies {
			if now := [2]int32{streams[0][tile], streams[1][tile]}; now != held {
				held, want = now, append(want, heap.Time(i))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("tile %d changed at %v, want %v", tile, got, want)
		}
	}
}

// smallHeap has two pauses. Each frees region 0 and keeps region 1.
func smallHeap() *model.Trace {
	var builder Builder
	space := builder.AddSpace(testSpace(8))
	pauses := []model.Interval{{Range: model.Range{From: 10 * model.Millisecond, To: 20 * model.Millisecond}},
		{Range: model.Range{From: 100 * model.Millisecond, To: 200 * model.Millisecond}}}
	space.Set(KindStream, 1, testOld)
	space.Set(2, 1, builder.PausesEnded())
	space.Set(KindStream, 5, testFree)
	for i, pause := range pauses {
		space.Set(KindStream, 0, testYoung)
		builder.Capture()
		space.Set(KindStream, 0, testFree)
		builder.EndPause()
		builder.Stamp(pause.From, "Before")
		builder.Commit(pause.To, []string{"After Young", "After Full"}[i])
		builder.Pair(Pause{2 * i, 2*i + 1})
	}
	return &model.Trace{HeapMap: builder.Snapshot(), Pauses: model.NewIntervals([]model.Kind{{}}, pauses)}
}

func TestHeapMapAnswers(t *testing.T) {
	heap := Of(smallHeap())
	text, err := json.Marshal(heap.Stats(model.Range{From: 15 * model.Millisecond, To: 150 * model.Millisecond}))
	if want := `{"snapshots":2,"last":{"tiles":3,"kinds":{"free":1,"old":1,"young":1}}}`; err != nil || string(text) != want {
		t.Errorf("stats are %s, %v; want %s", text, err, want)
	}
	if heap.Stats(model.Range{From: 0, To: model.Millisecond}) != nil || (*Map)(nil).Stats(model.Everything()) != nil {
		t.Error("there are stats with no snapshot")
	}
	if got := heap.Extent(0); !slices.Equal(got, []int32{0, 1, 5}) {
		t.Errorf("the extent is %v; want the tiles 0, 1 and 5", got)
	}
	for snapshot, want := range map[int]Pause{-1: {0, 1}, 1: {0, 1}, 2: {2, 3}} {
		if got := heap.Around(snapshot); got != want {
			t.Errorf("around snapshot %d: got %v, want %v", snapshot, got, want)
		}
	}
	back, _ := heap.Step(100*model.Millisecond, false)
	on, _ := heap.Step(100*model.Millisecond, true)
	if _, more := heap.Step(on, true); back != 20*model.Millisecond || on != 200*model.Millisecond || more {
		t.Errorf("steps lead to %v and %v; want 20 ms and 200 ms", back, on)
	}
	table := heap.TileTable(0, 3)
	var row []string
	for column := range table.Headings {
		row = append(row, table.Cell(1, column).String())
	}
	if got := strings.Join(row, " "); table.Len != 3 || got != "1 0x1100 old 2" {
		t.Errorf("%d tiles, of which the second is %q; want 3, and \"1 0x1100 old 2\"", table.Len, got)
	}
}
