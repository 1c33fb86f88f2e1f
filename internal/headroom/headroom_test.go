package headroom

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestALargeHeapWithoutPointersGetsLittleHeadroom(t *testing.T) {
	t.Setenv("GOGC", "")
	const size = 1 << 30
	held := make([]byte, size) // never touched, so it takes no real memory
	Limit()
	goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	for range 500 { // the adjustment follows a cycle, on another goroutine
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
		metrics.Read(goal)
		if goal[0].Value.Uint64() < size+2*enough {
			break
		}
	}
	if got := goal[0].Value.Uint64(); got < size+enough/2 || got >= size+2*enough {
		t.Errorf("the next cycle comes at %d MiB, want about %d", got>>20, (size+enough)>>20)
	}
	runtime.KeepAlive(held)
}
