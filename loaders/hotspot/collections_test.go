package hotspot

import (
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

func TestCollectionsAreReadAsTheyWereWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	w := NewWriter()
	w.StartRun(0)
	classes := []*Class{
		w.InternClass(Class{Category: CategoryYoung}), w.InternClass(Class{Category: CategoryFull}),
		w.InternClass(Class{Category: CategoryConcurrent}),
	}
	var written []Collection
	var pauses []int
	class := classes[0]
	for i := range 5 * model.PackedBlock {
		if random.IntN(1+i/8) == 0 { // ever longer stretches of one class
			class = classes[random.IntN(len(classes))]
		}
		c := Collection{Index: i, From: model.Time(10 * i), Class: class, Heap: Sizes{float32(i + 9), float32(i), 1e6}}
		if class.Category == CategoryConcurrent {
			w.AddConcurrentCollection(ConcurrentCollection{Range: c.Span(), Class: class, Heap: c.Heap})
		} else {
			c.Length = model.Time(random.IntN(9))
			w.AddPause(Pause{Range: c.Span(), Class: class, Heap: c.Heap})
			pauses = append(pauses, i)
		}
		written = append(written, c)
	}
	v := w.View(true)
	same := func(a, b Collection) bool {
		return a.Index == b.Index && a.Span() == b.Span() && a.Class == b.Class && a.Heap == b.Heap
	}
	for pause, i := range pauses {
		if got := v.CollectionOfPause(pause); !same(got, written[i]) {
			t.Fatalf("pause %d: got %+v, want %+v", pause, got, written[i])
		}
	}
	for range 100 {
		from, length := model.Time(random.IntN(10*len(written))), model.Time(random.IntN(10*len(written)))
		r, left := model.Range{From: from, To: from + length}, classes[random.IntN(len(classes))]
		test := func(c *Class) bool { return c != left }
		want := slices.DeleteFunc(slices.Clone(written), func(c Collection) bool {
			return !r.Contains(c.From) || !test(c.Class)
		})
		var got []Collection
		for c := range v.Where(r, test) {
			got = append(got, *c)
		}
		if count := v.Count(r, test); count != len(want) || !slices.EqualFunc(got, want, same) {
			t.Fatalf("in %v: counted %d and got %v, want %d: %v", r, count, got, len(want), want)
		}
	}
}
