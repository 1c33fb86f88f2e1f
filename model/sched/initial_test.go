package sched_test

import (
	"testing"

	"fermata/model"
	"fermata/model/sched"
)

func TestAStateThatIsToldLateHoldsFromTheStart(t *testing.T) {
	const end = 20_000 * ms // long enough for checkpoints on both sides of the telling
	log := newLog()
	busy, waiting := log.Thread(1), log.Thread(2)
	for at := model.Time(0); at < end; at += ms {
		log.Append(model.Transition{Time: at, Thread: busy, Reason: model.ReasonRunning})
		if at == end/2 {
			log.AppendInitial(waiting, onLock, 0)
		}
	}
	threads := log.Snapshot(model.Range{To: end}, nil, nil)
	for from := model.Time(0); from < end; from += end / 10 {
		var got []model.Range
		r := model.Range{From: from, To: from + ms}
		check(t, sched.Periods(t.Context(), threads, threads.History, r, func(period sched.Period) {
			if period.Thread == waiting && period.Reason == onLock {
				got = append(got, period.Range)
			}
		}))
		if want := (model.Range{To: r.To}); len(got) != 1 || got[0] != want {
			t.Errorf("from %s: got waits %v, want %v", from, got, want)
		}
	}
}
