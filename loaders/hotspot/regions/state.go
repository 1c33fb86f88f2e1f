package regions

import "fermata/model"

// Region is the state of one region, for a format that has no lines to parse.
type Region struct {
	Bottom     uint64 // its address
	Index      int32  // counted from the bottom of the heap
	Size, Used int32  // in bytes
	Type       string // as the JVM names it: "Free", "Eden", "Starts Humongous" and so on
	InPause    bool   // it is the work of the pause that is added next
}

// Set takes a region's new state. It reports whether the type is known and the region fits the heap.
func (d *Driver) Set(region Region, at model.Time) bool {
	record := Record{index: region.Index, used: region.Used, kind: kindNamed([]byte(region.Type))}
	if record.kind == noKind || region.Index < 0 || !record.place(region.Bottom, region.Bottom+uint64(region.Size)) {
		return false
	}
	tile, found := d.locate(&record)
	if !found {
		return false
	}
	if d.waiting.count > 0 && (at > d.waiting.time || region.InPause) {
		d.flush()
	}
	if region.InPause {
		d.pause.active = true
		d.beginChange()
	}
	d.replaying = true
	d.latest = max(d.latest, at)
	d.setKind(tile, record.kind, d.born())
	d.setFill(tile, record.used)
	d.wait(at, "Regions changed")
	return true
}
