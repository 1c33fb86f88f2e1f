package gotrace

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

func TestSpansAgreeWithAPlainList(t *testing.T) {
	const steps = 10_000
	random := rand.New(rand.NewPCG(1, 2))
	log := spanLog{kinds: []model.Kind{{Name: "a"}, {Name: "b"}, {Name: "c"}}}
	var plain []model.Interval
	var open []int
	for at := range model.Time(steps) {
		thread := 1 + random.Int64N(9)
		if len(open) == 0 || random.IntN(100) < 51 {
			kind := len(plain) % len(log.kinds)
			open = append(open, log.start(at, kind, model.ThreadID(thread)))
			plain = append(plain, model.Interval{Range: model.Range{From: at}, Kind: model.KindID(kind), Ref: thread})
			continue
		}
		i := random.IntN(len(open))
		log.end(at, open[i], model.ThreadID(thread))
		plain[open[i]].To = at
		plain[open[i]].Ref |= thread << enderShift
		open = slices.Delete(open, i, i+1)
	}
	plain = slices.DeleteFunc(plain, func(span model.Interval) bool { return span.To == 0 })
	for range 200 {
		r := model.Range{From: model.Time(random.IntN(steps)), To: model.Time(random.IntN(steps))}
		want := map[string]model.SpanTotal{}
		for _, span := range plain {
			if total := want[log.kinds[span.Kind].Name]; r.Contains(span.From) {
				total.Add(model.SpanTotal{Count: 1, Total: span.Length(), Max: span.Length()})
				want[log.kinds[span.Kind].Name] = total
			}
		}
		if got, err := log.Totals(t.Context(), r); err != nil || !maps.Equal(got, want) {
			t.Fatalf("in %v: got %v and %v, want %v", r, got, err, want)
		}
	}
	list, err := log.Named(t.Context(), nil)
	if err != nil || list.Len() != len(plain) {
		t.Fatalf("got %d spans and %v, want %d", list.Len(), err, len(plain))
	}
	for i, want := range plain {
		if got := list.At(i); got != want {
			t.Fatalf("span %d: got %v, want %v", i, got, want)
		}
	}
}
