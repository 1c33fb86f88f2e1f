package regions

import "fermata/model"

func (d *Driver) applyEvent(r *Record, t model.Time, inPause bool) {
	d.replaying = true
	if r.action >= startCollection {
		d.applyMarker(r.action)
		return
	}
	// Choosing and retiring regions prepare a pause, and belong to the picture of the heap before it.
	if inPause && r.action != choose && r.action != retire {
		d.beginChangeByEvent()
	}
	tile, found := d.locate(r)
	if !found {
		d.misfit = true
		return
	}
	switch r.action {
	case commit, activate:
		if !d.committed.has(tile) {
			d.setKind(tile, free, 0)
			d.listed.add(tile)
		}
		d.wait(t, resizeEvent)
	case uncommit:
		if d.committed.has(tile) {
			d.setKind(tile, noKind, 0)
			d.wait(t, resizeEvent)
		}
	case allocate:
		d.allocate(r, tile, t, inPause)
	case retire:
		d.setFill(tile, r.used)
		if tile == d.openEden {
			d.openEden = -1
		}
	case reuse:
		d.setFill(tile, d.size)
	case choose:
		d.choose(r, tile)
	case failEvacuation:
		d.setKind(tile, old, d.born())
		d.setChosen(tile, false)
		d.evacuating.remove(tile)
	case reclaim:
		d.setKind(tile, free, 0)
	case compact:
		d.setKind(tile, r.kind, d.born())
		d.setFill(tile, r.used)
		d.setChosen(tile, false)
		d.listed.add(tile)
	default:
	}
}

// beginChangeByEvent leaves a liveness table open: JDK 25 frees regions while it lists them.
func (d *Driver) beginChangeByEvent() {
	open := d.table
	if open.headed {
		d.table.open = false
		defer func() { d.table = open }()
	}
	d.beginChange()
}

// applyMarker takes the lines with which JDK 8 brackets a collection.
func (d *Driver) applyMarker(marker action) {
	if marker == startCollection {
		clear(d.listed)
		return
	}
	d.beginChange()
	if marker == endFullCollection {
		d.sweep(free) // it lists only the regions that are in use
	}
	d.pause.ended = true
}

// allocate counts a region as full once the JVM moves on from it, because the JVM pads it out. Only a region that
// is left partly full gets a line to say so.
func (d *Driver) allocate(r *Record, tile int, t model.Time, inPause bool) {
	if r.kind == eden {
		d.closeEden()
		d.openEden = tile
	}
	d.setKind(tile, free, 0)
	d.setKind(tile, r.kind, d.born())
	d.setChosen(tile, false)
	if inPause {
		d.setFill(tile, d.size)
		return
	}
	d.setFill(tile, max(r.used, 0))
	if r.kind == humongous || r.kind == continuation {
		d.wait(t, humongousEvent)
	} else {
		d.wait(t, allocationEvent)
	}
}

func (d *Driver) closeEden() {
	if d.openEden >= 0 && d.kindOf(d.openEden) == eden {
		d.setFill(d.openEden, d.size)
	}
	d.openEden = -1
}

// choose ignores the kind that is printed for a known region, since survivors have been relabelled as eden by then.
func (d *Driver) choose(r *Record, tile int) {
	if known := d.kindOf(tile); known == noKind || known == free {
		d.setKind(tile, min(r.kind, old), d.born())
	}
	d.closeEden()
	d.setFill(tile, r.used)
	d.setChosen(tile, true)
	d.evacuating.add(tile)
}
