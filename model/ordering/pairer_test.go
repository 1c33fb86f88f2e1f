package ordering

import (
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

func TestPairedSpansMatchAPlainScan(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var got, want []PendingSpan
	var open []int // indexes of want, the latest first
	var pairer Pairer
	queue := SpanQueue{Emit: func(spans []PendingSpan) { got = append(got, spans...) }}
	for now := range model.Time(10 * chunkSize) {
		owner := random.Int32N(40)
		if random.IntN(5) < 2 {
			pairer.Start(now, owner, queue.Open(now, 0, owner))
			open = slices.Insert(open, 0, len(want))
			want = append(want, PendingSpan{model.Range{From: now, To: -1}, 0, owner})
			continue
		}
		local := random.IntN(4) == 0
		if start := pairer.Stop(now, owner, local); start != nil {
			start.Span.To = now
		}
		at := slices.IndexFunc(open, func(i int) bool { return want[i].Owner == owner })
		if at < 0 && !local && len(open) > 0 {
			at = 0
		}
		if at >= 0 {
			want[open[at]].To = now
			open = slices.Delete(open, at, at+1)
		}
	}
	if len(got) == 0 {
		t.Error("got no spans before Flush, want all but the last few")
	}
	queue.Flush()
	if len(got) != len(want) || pairer.Unclosed != len(open) {
		t.Fatalf("got %d spans, %d open; want %d, %d", len(got), pairer.Unclosed, len(want), len(open))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("span %d: got %v, want %v", i, got[i], want[i])
		}
	}
}

func TestSpansWaitPackedBehindALongOne(t *testing.T) {
	const count = (plainChunks + 8) * chunkSize
	spanAt := func(i int) PendingSpan {
		from := model.Time(10 * i)
		return PendingSpan{model.Range{From: from, To: from + model.Time(i%977)}, int32(i % 5), int32(i%3 - 1)}
	}
	emitted := 0
	queue := SpanQueue{Emit: func(spans []PendingSpan) {
		for _, got := range spans {
			if want := spanAt(emitted); got != want {
				t.Fatalf("span %d: got %v, want %v", emitted, got, want)
			}
			emitted++
		}
	}}
	late := map[int]*PendingSpan{}
	for i := range count {
		want := spanAt(i)
		span := queue.Open(want.From, want.Name, want.Owner)
		if i == 0 || i == 3*chunkSize+1 {
			late[i] = span
		} else {
			span.To = want.To
		}
	}
	if packed := slices.IndexFunc(queue.full, func(c waitingChunk) bool { return c.packed != nil }); packed < 0 {
		t.Error("got no packed chunk, want some")
	}
	for i, span := range late {
		span.To = spanAt(i).To
	}
	queue.Flush()
	if emitted != count {
		t.Errorf("got %d spans, want %d", emitted, count)
	}
}
