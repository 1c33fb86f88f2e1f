package jvm

// collection describes the draft as far as it has been read, with no detail.
func (d *draft) collection() collection {
	const mostText = 1 << 30
	return collection{
		from: d.from, logged: d.logged, length: d.length, class: d.placed, offset: d.offset, size: int32(min(d.end-d.offset, mostText)), id: d.id,
		heap: d.spaces[spaceHeap], allocated: d.allocated,
	}
}

func (b *builder) keep() {
	d := &b.draft
	c := d.collection()
	if d.detailed || len(b.outline.rows) > 0 {
		if len(b.details) == cap(b.details) {
			b.details = make([]detail, 0, min(16+b.collections.Len(), 2048))
		}
		b.details = append(b.details, d.detail)
		c.detail = &b.details[len(b.details)-1]
		c.detail.spaces = b.divide()
		b.keepPhases(c.detail)
		c.detail.firstAge = b.ages.Len()
		for _, size := range d.ages[:d.detail.ages] {
			b.ages.Append(size)
		}
		b.noteContents(c.detail)
	}
	b.collections.Append(c)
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
