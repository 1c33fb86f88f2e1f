package threadlog_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"fermata/model"
	"fermata/model/sched/threadlog"
)

func TestLabelsAgreeWithAPlainList(t *testing.T) {
	const threads = 400
	random := rand.New(rand.NewPCG(1, 2))
	var log threadlog.LabelLog
	plain := map[model.ThreadID][]threadlog.Label{}
	for at := range model.Time(3*model.PackedBlock + 7) {
		thread, text := model.ThreadID(1+random.IntN(threads)), strconv.Itoa(random.IntN(1<<random.IntN(30)))
		log.Add(thread, at, []byte(text))
		plain[thread] = append(plain[thread], threadlog.Label{Time: at, Text: text})
	}
	labels := log.Sort()
	for thread := range model.ThreadID(threads + 2) {
		if got := slices.Collect(labels.Of(thread)); !slices.Equal(got, plain[thread]) {
			t.Fatalf("thread %d: got %v, want %v", thread, got, plain[thread])
		}
		at, want := model.Time(random.IntN(3*model.PackedBlock)), ""
		for i, label := range plain[thread] {
			if i == 0 || label.Time <= at {
				want = label.Text
			}
		}
		if got := labels.At(thread, at); got != want {
			t.Fatalf("thread %d at %d: got %q, want %q", thread, at, got, want)
		}
	}
}
