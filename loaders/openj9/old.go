package openj9

import (
	"cmp"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// applyOld reads the format of J9 2.4 and earlier. A pause there is an <af>, <sys> or <con>, and ends with the
// <time totalms> that is not within one of its <gc>s.
func (b *builder) applyOld(t *tag) {
	d := &b.draft
	switch t.element {
	case oldFailure:
		b.openOld(t, "af "+t.word, causeAllocation)
	case oldSystem:
		b.openOld(t, "sys", hotspot.CauseSystemGC)
	case oldConcurrent:
		b.applyOldConcurrent(t)
	case oldGC:
		b.applyOldCollection(t)
	case oldGCEnd:
		d.inOldGC = false
		b.closeSynchronous()
	case oldTime:
		b.applyOldTime(t)
	case oldTimes:
		for i, name := range [...]string{markTime: "mark", sweepTime: "sweep", compactTime: "compact"} {
			if t.times[i] > 0 {
				d.addPhase(name, t.times[i])
			}
		}
	case oldNursery, oldTenured:
		d.noteOldMemory(t)
	}
}

func (b *builder) openOld(t *tag, kind, cause string) {
	if t.id == absent && t.stamp == 0 {
		return // the program's own output
	}
	b.open(t)
	b.product = "IBM J9"
	d := &b.draft
	d.oldType, d.cause, d.oldInterval = kind, cause, t.interval
	d.id, d.interval, d.idStep = absent, absent, 1 // its first <gc> has the id that counts through all kinds
	d.filling = &d.before
}

func (b *builder) applyOldConcurrent(t *tag) {
	switch t.word {
	case "kickoff":
		b.run.markingSince = t.stamp
	case "collection":
		b.openOld(t, "con", "")
		b.draft.endsMarking = true
	}
}

func (b *builder) applyOldCollection(t *tag) {
	d := &b.draft
	switch t.word {
	case "heartbeat":
		b.beat = summary{stamp: t.stamp, offset: t.from, id: absent}
	case "synchgc":
		b.openSynchronous(t)
	case "scavenger", typeGlobal:
		d.inOldGC, d.endsCycle = true, true
		if d.id == absent {
			d.id = t.number
		}
		if d.collection != "" && (t.word != typeGlobal || t.number > d.lastID+1) {
			b.lose(b.line, "a part is missing: two pauses run into each other, and count as one")
		}
		d.lastID = t.number
		if t.word == typeGlobal {
			d.collection = typeGlobal
		}
		d.collection = cmp.Or(d.collection, typeScavenge)
		d.filling = &d.after
	}
}

func (b *builder) applyOldTime(t *tag) {
	d := &b.draft
	switch {
	case t.times[accessTime] != absent:
		d.reach, d.lastThread = t.times[accessTime], t.word
	case t.length == absent:
	case d.inOldGC:
		d.addPhase(typeScavenge, t.length)
	default:
		b.close(t)
	}
}

// noteOldMemory passes over the sizes that follow the last <gc>, which count the allocation that had failed.
func (d *draft) noteOldMemory(t *tag) {
	o := d.filling
	if o == nil || t.total == absent || o == &d.after && !d.inOldGC {
		return
	}
	if t.element == oldNursery {
		o.young = spaceOf(t)
		return
	}
	o.old = spaceOf(t)
	o.heap = o.old
	if hotspot.Known(o.young.used) {
		o.heap = space{o.old.used + o.young.used, o.old.size + o.young.size}
	}
}

// refine places a pause within the whole second of its stamp, by its interval since the end of the last of its type.
func (r *run) refine(second model.Time, d *draft) model.Time {
	if r.endByType == nil {
		r.endByType = map[string]model.Time{}
	}
	end, known := r.endByType[d.oldType]
	if !known || d.oldInterval == absent {
		return second
	}
	return min(max(end+d.oldInterval, second), second+model.Second)
}
