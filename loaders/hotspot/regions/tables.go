package regions

// table is the region or liveness table being read.
type table struct {
	open    bool
	sweeps  bool // it lists every committed region
	rows    int
	last    int32 // the index of the last row of a region table
	phase   int32
	columns [rememberedColumn + 1]int32
	headed  bool // columns is set
}

func (d *Driver) applyTable(r *Record) {
	switch r.action {
	case tableHead:
		d.startRegionTable()
	case tableRow:
		d.applyRow(r)
	case livenessPhase:
		d.endTable()
		d.table = table{open: true, phase: r.numbers[0]}
		clear(d.listed)
	case livenessHeap:
		d.locate(r)
	case livenessColumns:
		d.table.columns = [rememberedColumn + 1]int32(r.numbers[:])
		d.table.headed = d.table.open
	case livenessRow:
		d.applyLiveness(r)
	case livenessEnd:
		// The rows of a parallel task can come in any order, so only the last line shows that there were no more.
		d.table.sweeps = d.table.headed && d.table.phase != postSorting
		d.endTable()
	default:
	}
}

// startRegionTable tells the table after a pause from the one before it by what has come since the pause began.
func (d *Driver) startRegionTable() {
	if d.pause.tables >= 2 {
		id := d.pause.id
		d.endUnnamedPause()
		d.pause = collection{active: true, id: id, from: d.latest, to: d.latest}
	}
	d.pause.tables++
	if d.pause.tables > 1 || d.pause.changed {
		d.beginChange()
		d.freeEvacuated()
	}
	d.endTable()
	d.table = table{open: true, sweeps: true, last: -1}
	clear(d.listed)
}

func (d *Driver) endTable() {
	if t := &d.table; t.open {
		t.open, t.headed = false, false
		if t.sweeps && t.rows > 0 {
			d.sweep(noKind)
			d.lastRows = t.rows
		}
	}
}

func (d *Driver) applyRow(r *Record) {
	reading := d.table.open && d.table.sweeps
	if reading && r.index <= d.table.last || !reading && r.index == 0 {
		d.startRegionTable() // its first line was lost
	} else if !reading {
		return // the log begins in the middle of a table
	}
	d.table.last = r.index
	if tile, found := d.list(r, r.used); found {
		d.setChosen(tile, r.chosen)
	}
}

// list takes in what the rows of both tables tell.
func (d *Driver) list(r *Record, used int32) (int, bool) {
	tile, found := d.locate(r)
	if !found {
		d.misfit = true
		return 0, false
	}
	d.table.rows++
	d.listed.add(tile)
	d.setKind(tile, r.kind, d.born())
	d.setFill(tile, used)
	d.setState(tile, r.state)
	return tile, true
}

func (d *Driver) applyLiveness(r *Record) {
	if !d.table.headed {
		return
	}
	number := func(column int) int32 {
		if at := d.table.columns[column]; at != unknown {
			return r.numbers[at]
		}
		return unknown
	}
	d.pause.liveness = true
	tile, found := d.list(r, number(usedColumn))
	if !found || r.kind == free {
		return
	}
	live := number(liveColumn)
	if d.table.phase == postMarking {
		live = number(freshLiveColumn)
	}
	d.measured.add(tile)
	d.space.Set(liveStream, tile, live)
	d.space.Set(rememberedStream, tile, number(rememberedColumn))
}
