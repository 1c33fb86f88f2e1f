// Package headroom bounds the garbage that may pile up between two cycles of Go's collector. By default that is as
// much as is alive, which would double the memory of a large trace.
//
// A cycle takes time in proportion to the memory that holds pointers, and the model has few. So the headroom goes by
// that memory, and not by the whole heap. GOGC turns all this off.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	firstPercent = 600 // the first cycle comes at 24 MB
	mostPercent  = 25
	enough       = 48 << 20
)

// once is shared since the collector belongs to the whole process.
var once sync.Once

// Limit takes charge of the collector for the rest of the process.
func Limit() {
	if os.Getenv("GOGC") != "" {
		return
	}
	once.Do(func() { set(firstPercent) })
}

// set holds until the next cycle has ended.
func set(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) { adjust() }, struct{}{})
}

func adjust() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, scanned := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	wanted := max(scanned, enough)
	set(int(min(100*wanted/max(live, 1)+1, mostPercent)))
}
