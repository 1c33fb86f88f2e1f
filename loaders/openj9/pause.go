package openj9

import (
	"cmp"
	"math"
	"sort"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// The types of collections and cycles.
const (
	typeScavenge    = "scavenge"
	typePartial     = "partial gc"
	typeGlobalMark  = "global mark phase"
	typeGlobal      = "global"
	typeSynchronous = "syncgc"
)

const (
	causeAllocation = "allocation failure"
	causeDump       = "Heap Dump"
)

func systemCause(reason string) string {
	switch reason {
	case "", "explicit", "system GC", "system garbage collect":
		return hotspot.CauseSystemGC
	case "rasdump":
		return causeDump
	}
	return reason
}

// draft is a pause whose end has not been read yet.
type draft struct {
	moment
	record
	isOpen     bool
	length     model.Time
	reach      model.Time
	lastThread string

	cause, failure         string
	collection, cycle      string // their types; of two collections, the greater
	endsMarking, endsCycle bool
	collected              bool // a collection has ended
	scavenges              bool
	isJVMsWish             bool // the heap did not need it and the program did not ask, as when the JVM is idle
	inConcurrentEnd        bool
	oldType                string // of a pause in the old format, which has an interval for each
	oldInterval            model.Time
	inOldGC                bool
	lastID                 int64

	// Of a synchronous collection by Metronome.
	standsAlone           bool
	freeBefore, freeAfter int64

	before, after      occupancy
	filling            *occupancy // which of the two the next sizes are, if either
	user, system, real model.Time
	workers            int64
	phases             []hotspot.Phase
}

func (d *draft) reset() {
	*d = draft{
		moment: moment{id: absent, interval: absent}, record: record{from: absent},
		length: absent, reach: absent, before: noOccupancy(), after: noOccupancy(), phases: d.phases[:0],
	}
}

func (d *draft) startCollection(kind string) {
	d.filling = nil
	if d.collection == "" {
		d.filling = &d.before
	}
	d.scavenges = d.scavenges || kind == typeScavenge
	if d.collection == "" || kind != typeScavenge {
		d.collection = kind
	}
}

func (d *draft) endCollection(t *tag) {
	d.collected = true
	d.collection = cmp.Or(d.collection, t.word)
	d.after = noOccupancy()
	d.filling = &d.after
	d.workers = max(d.workers, t.number)
	if t.times[userTime] != absent && t.times[systemTime] != absent && t.length != absent {
		d.user += t.times[userTime]
		d.system += t.times[systemTime]
		d.real += t.length
	}
}

func (d *draft) addPhase(name string, length model.Time) {
	const mostPhases = 1000
	if length == absent || len(d.phases) == mostPhases {
		return
	}
	d.phases = append(d.phases, hotspot.Phase{Name: phaseName(name), Length: length})
}

// addRest makes a phase of what the operations leave out, where that is much. The JVM may spend most of a pause before
// or after the collection itself.
func (d *draft) addRest() {
	rest := d.length
	for _, phase := range d.phases {
		rest -= phase.Length
	}
	if len(d.phases) > 0 && rest > d.length/20 {
		d.phases = append(d.phases, hotspot.Phase{Name: "Other", Length: rest, Role: hotspot.RoleUnaccounted})
	}
}

func phaseName(operation string) string {
	switch operation {
	case typeScavenge:
		return "Scavenge"
	case "rs-scan":
		return "Remembered set scan"
	case "card-cleaning":
		return "Card cleaning"
	case "classunload":
		return "Class unloading"
	}
	return model.Capitalised(operation)
}

func (d *draft) noteWarning(details string) {
	switch {
	case strings.Contains(details, "excessive gc"):
		d.failure = "excessive GC"
	case strings.Contains(details, "aborted") && strings.Contains(details, "insufficient free space"):
		d.failure = cmp.Or(d.failure, "copying aborted")
	}
}

// class names a pause by the greatest collection in it.
func (d *draft) class() hotspot.Class {
	c := hotspot.Class{Kind: model.Kind{Cause: d.cause, Failure: d.failure}}
	switch kind := cmp.Or(d.collection, d.cycle); {
	case kind == typeScavenge && d.collected && d.cycle != "" && !d.endsCycle:
		c.Name, c.Collector = "Concurrent scavenge start", hotspot.Gencon
	case kind == typeScavenge:
		c.Name, c.Category, c.Collector = "Scavenge", hotspot.CategoryYoung, hotspot.Gencon
	case kind == typePartial:
		c.Name, c.Category, c.Collector = "Partial GC", hotspot.CategoryYoung, hotspot.Balanced
	case kind == typeGlobalMark:
		c.Name, c.Collector = "Global mark increment", hotspot.Balanced
	case kind == typeSynchronous:
		c.Name, c.Category, c.Collector = "Synchronous GC", hotspot.CategoryFull, hotspot.Metronome
	case d.endsMarking:
		c.Name, c.Category = "Concurrent global", hotspot.CategorySweep
	case kind == typeGlobal && d.collection == "" && d.cause == "":
		c.Name, c.StartsMarking = "Concurrent start", true
	case strings.HasPrefix(kind, typeGlobal) && d.isJVMsWish:
		c.Name, c.Category = "Global", hotspot.CategorySweep
	case strings.HasPrefix(kind, typeGlobal):
		c.Name, c.Category = "Global", hotspot.CategoryFull
	default:
		c.Name = cmp.Or(model.Capitalised(kind), "Exclusive access")
	}
	return c
}

// open starts a pause.
func (b *builder) open(t *tag) {
	const idStep = 2 // one may go to the header of a rotated file
	b.abandon()
	d := &b.draft
	d.isOpen, d.from = true, t.from
	d.moment = moment{id: t.id, stamp: t.stamp, interval: t.interval, line: b.line, idStep: idStep}
}

// abandon gives up the pause that is open, if one is.
func (b *builder) abandon() {
	b.closeSynchronous()
	if b.draft.isOpen {
		b.lose(b.draft.line, "a pause has no end, and is not counted")
	}
	b.draft.reset()
}

// close ends a pause at the tag that gives its length. That is enough to count one whose start is missing.
func (b *builder) close(t *tag) {
	d := &b.draft
	defer d.reset()
	d.length, d.to = t.length, t.to
	d.lastID = max(d.lastID, t.id)
	if d.isOpen && d.stamp != 0 && t.stamp-d.stamp > d.length+slack && d.length != absent {
		b.lose(d.line, "a pause has no end, and is not counted") // this is the end of a later one
		d.isOpen = false
	}
	if !d.isOpen {
		d.moment = moment{id: t.id, interval: absent, line: b.line, idStep: 1}
		d.from = t.from
	}
	if d.stamp == 0 && t.stamp != 0 {
		d.stamp = t.stamp - d.length
	}
	if d.length == absent || d.stamp == 0 {
		b.lose(d.line, "a pause is cut or damaged, and is not counted")
		return
	}
	b.noteWriter(t.writer)
	b.addPause()
}

func (b *builder) addPause() {
	d := &b.draft
	if b.isRepeat() {
		b.header = nil
		if b.repeats.Message == "" {
			b.repeats = model.Notice{Line: d.line, Harmless: true, Message: "pauses are logged twice, and count once"}
		}
		return
	}
	from := b.place(d.moment)
	r := &b.run
	r.lastID = max(r.lastID, d.lastID)
	if d.standsAlone {
		from -= d.length // it is stamped at its end
	}
	wait := max(d.reach, 0) // before the pause
	if d.oldType != "" {
		from, wait = r.refine(from, d), 0
	}
	from = max(from, max(b.Pauses.End(), r.From)+wait)
	span := model.Range{From: from, To: from + d.length}
	if d.oldType != "" {
		r.endByType[d.oldType] = span.To
	}

	class := b.InternClass(d.class())
	r.NoteCollector(class.Collector)
	if d.scavenges {
		r.NoteCollector(hotspot.Gencon)
	}
	d.addRest()
	detail := d.detail(b.SpaceAfter(hotspot.SpaceSurvivor))
	b.AddPause(hotspot.Pause{
		Range: span, Class: class, ID: int32(min(d.id, math.MaxInt32)), Phases: d.phases, Detail: &detail,
		Heap: hotspot.Sizes{Before: d.before.used(), After: d.after.used(), Capacity: d.after.heap.size},
	})
	if d.lastThread != "" {
		b.AddLateThread(d.lastThread)
	}
	stop := model.Range{From: from - wait, To: span.To}
	b.AddSafepoint(hotspot.Safepoint{Range: stop, Reach: d.reach, Operation: class.Name, Pauses: 1})
	b.records.Append(d.record)
	b.endMarking(class, span)
	b.checkLimits()
}

// endMarking shows the concurrent cycle that a pause has ended, if it has.
func (b *builder) endMarking(class *hotspot.Class, pause model.Range) {
	r, d := &b.run, &b.draft
	ends := class.ReclaimsOld() || d.collection == typeGlobalMark && d.endsCycle
	if r.markingSince == 0 || !ends {
		return
	}
	name := "Concurrent mark"
	if r.Collector == hotspot.Balanced {
		name = "Global mark phase"
	}
	from := min(max(r.markingSince+r.shift, r.From), pause.From)
	b.addWork(name, true, model.Range{From: from, To: pause.From})
	r.markingSince = 0
}

// isRepeat reports whether the run has a pause of the draft's id and length already, as where copies overlap.
func (b *builder) isRepeat() bool {
	d, r := &b.draft, &b.run
	if d.id == absent || d.id > r.lastID || d.stamp > r.lastStamp {
		return false
	}
	if h := b.header; h != nil && h.startsJVM() && h.stamp != r.born {
		return false
	}
	count := b.records.Len() - r.firstPause
	i := sort.Search(count, func(i int) bool { return int64(b.IdAt(r.firstPause+i)) >= d.id })
	return i < count && int64(b.IdAt(r.firstPause+i)) == d.id && b.Pauses.LengthAt(r.firstPause+i) == d.length
}
