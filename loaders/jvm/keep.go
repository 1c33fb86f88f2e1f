package jvm

// enter brings the draft's entry in the ledger up to date.
func (b *builder) enter() {
	d := &b.draft
	b.collections.fill(d.from, d.spaces[spaceHeap], d.allocated, mention{stretch{d.offset, d.end}, d.id, d.logged})
}

func (b *builder) keep() {
	d := &b.draft
	if b.enter(); !d.detailed && len(b.outline.rows) == 0 {
		return
	}
	d.detail.spaces, d.detail.firstAge = b.divide(), b.ages.Len()
	b.keepPhases(&d.detail)
	for _, size := range d.ages[:d.detail.ages] {
		b.ages.Append(size)
	}
	b.noteContents(&d.detail)
	b.collections.detail.SetLast(int64(b.details.Len()))
	b.details.Append(d.detail)
}

func (b *builder) noteContents(d *detail) {
	if known(d.spaces[spaceOld].after) {
		b.holds |= holdsSpaces
	}
	if known(d.spaces[spaceHumongous].after) {
		b.holds |= holdsHumongous
	}
	if known(d.spaces[spaceMeta].after) {
		b.holds |= holdsMetaspace
	}
	if known(d.real) {
		b.holds |= holdsCPU
	}
	if known(d.desiredSurvivors) {
		b.holds |= holdsThreshold
	}
	b.workers = max(b.workers, int(d.workers))
}

const maxPaths = 4096

func (b *builder) keepPhases(d *detail) {
	d.firstPhase = b.phases.Len()
	var parents [maxGroupDepth + 1]pathID
	for i := range b.outline.rows {
		row := &b.outline.rows[i]
		if row.depth >= maxGroupDepth {
			continue
		}
		parent := parents[row.depth]
		if parents[row.depth+1] = parent; !row.isTime() {
			continue
		}
		if row.word.path == 0 || row.word.parent != parent {
			row.word.parent, row.word.path = parent, b.pathOf(phasePath{row.word.name, parent, row.word.role, row.traits&ofWorkers != 0})
		}
		if row.word.path != 0 {
			parents[row.depth+1] = row.word.path
			b.phases.Append(phaseSample{row.word.path, float32(row.length)})
		}
	}
	d.phases = uint16(b.phases.Len() - d.firstPhase)
}

// pathOf interns a path. It returns 0 once there are too many.
func (b *builder) pathOf(path phasePath) pathID {
	id := b.pathIDs[path]
	if id == 0 && len(b.paths) < maxPaths {
		id = pathID(len(b.paths))
		b.paths, b.pathIDs[path] = append(b.paths, path), id
		if path.ofWorkers {
			b.holds |= holdsWorkerTimes
		}
	}
	return id
}
