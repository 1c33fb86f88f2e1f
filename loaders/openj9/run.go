package openj9

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// run is the life of one JVM, with what it takes to place its next pause.
//
// The axis goes by the stamps, since the errors of intervals add up. The intervals and the ids check the stamps: where
// a stamp jumps, either the ids jump too and text is missing, or the clock was set.
type run struct {
	*hotspot.Run
	isNew      bool       // nothing has been placed in it
	shift      model.Time // from a stamp to the axis
	born       model.Time // the stamp of its header, or 0
	firstPause int        // its index among all
	lastID     int64
	lastStamp  model.Time // of the latest pause's start, or of the header

	markingSince, workSince model.Time            // stamps, or 0
	endByType               map[string]model.Time // of the latest pauses in the old format
}

// slack is how far stamps may be from what the lengths and intervals between them say.
const slack = 50 * model.Millisecond

func (r *run) noteID(id int64) {
	const mostAhead = 4 // a greater step is a gap, for the next pause to tell of
	if id > r.lastID && id <= r.lastID+mostAhead {
		r.lastID = id
	}
}

// header is an <initialized> element. A JVM writes one as it starts, and may do so again in each rotated file.
type header struct {
	id       int64
	stamp    model.Time
	build    string
	settings map[string]string
	flags    []string
}

func (h *header) startsJVM() bool { return h.id <= 1 }

func (b *builder) applyHead(t *tag) {
	const mostFlags = 1000
	h := b.header
	switch {
	case t.element == root:
		b.sawRoot, b.build = true, t.word
		if strings.HasPrefix(t.word, "R2") {
			b.product = "IBM J9"
		}
	case t.element == initialized:
		b.abandon()
		b.flushHeader()
		b.header = &header{id: t.id, stamp: t.stamp, build: b.build, settings: map[string]string{}}
	case h == nil:
	case t.element == attribute && len(h.settings) < mostFlags:
		h.settings[t.word] = t.value
	case t.element == vmArg && len(h.flags) < mostFlags:
		if strings.HasPrefix(t.word, "-X") || strings.HasPrefix(t.word, "-verbose") {
			h.flags = append(h.flags, t.word)
		}
	case t.element == initializedEnd && b.run.isNew:
		b.describeRun(h) // for a log that is followed, in which the first pause may be long in coming
	}
}

// describeRun copies what a header says to the run.
func (b *builder) describeRun(h *header) {
	r := b.run.Run
	number := func(name string) float64 {
		value, _ := strconv.ParseUint(h.settings[name], 0, 63) // 0 if there is none
		return float64(value)
	}
	// The JVM accepts HotSpot's choice of collector and its pause target, and ignores them.
	policy := r.Collector
	r.NoteFlags(strings.Join(b.Secrets.Arguments(h.flags), " "))
	r.Collector, r.PauseTarget = policy, 0
	r.NoteCollector(hotspot.Collector(strings.TrimPrefix(h.settings["gcPolicy"], "-Xgcpolicy:")))
	r.HeapLimit = number("maxHeapSize")
	r.Memory = number("physicalMemory")
	r.AddFact("Build", h.build)
	r.AddSize("Largest heap", r.HeapLimit)
	r.AddSize("Initial heap", number("initialHeapSize"))
	r.AddFact("GC threads", h.settings["gcthreads"])
	r.AddFact("CPUs", h.settings["numCPUs"])
	r.AddSize("Physical memory", r.Memory)
	r.AddFact("System", strings.TrimSpace(h.settings["os"]+" "+h.settings["architecture"]))
	r.AddFact("Target utilisation", h.settings["targetUtilization"])
}

// flushHeader makes a run of a header that no pause has followed.
func (b *builder) flushHeader() {
	h := b.header
	if h == nil {
		return
	}
	b.header = nil
	isCopy := h.stamp != 0 && h.stamp == b.run.born
	if b.run.isNew || h.startsJVM() && !isCopy {
		b.startRun(h.stamp)
		b.describeRun(h)
		b.run.HasStart, b.run.born = h.startsJVM(), h.stamp
		b.run.lastID = max(h.id, 0)
	}
}

// startRun begins a run at a stamp. Runs follow each other on the axis, without the time between them.
func (b *builder) startRun(stamp model.Time) {
	earlier := b.run
	current := earlier.Run
	if !earlier.isNew {
		current = b.StartRun(earlier.To)
	}
	current.OpenJ9 = true
	b.runs++
	b.run = run{Run: current, shift: current.From - stamp, lastStamp: stamp, firstPause: b.records.Len()}
	if stamp != 0 {
		current.Wall = time.Unix(0, int64(stamp)).UTC()
		current.AddFact("Time zone", "not logged; the log's times are taken as UTC")
	}
	b.checkLimits()
}

// moment is what the log says of the start of a pause, or of the end of one of Metronome's summaries.
type moment struct {
	id       int64 // it counts up through a JVM's life
	stamp    model.Time
	interval model.Time // since the pause before, or absent
	line     int64
	idStep   int64 // the most by which id grows if nothing is missing; 0 if there is no telling
}

func (m *moment) follows(id int64) bool {
	return m.idStep == 0 || m.id == absent || m.id-id <= m.idStep
}

// place finds the run of a moment and its time on the axis, with a notice if anything is missing before it.
func (b *builder) place(m moment) model.Time {
	h, r := b.header, &b.run
	wentBack := m.id != absent && m.id < r.lastID-m.idStep && m.idStep > 0
	switch {
	case r.isNew, wentBack, h != nil && h.startsJVM() && (h.stamp == 0 || h.stamp != r.born):
		b.enterRun(m)
	default:
		b.header = nil
		b.checkClock(m)
	}
	r.lastStamp = m.stamp
	r.lastID = max(r.lastID, m.id)
	return max(m.stamp+r.shift, r.From)
}

// enterRun starts a run for its first moment.
func (b *builder) enterRun(m moment) {
	h, earlier := b.header, b.run
	b.header = nil
	isWhole := m.id <= 2*m.idStep-1 // a header has an id in the current format, but none in the old
	if m.idStep == 0 {
		isWhole = h != nil && h.startsJVM()
	}
	from := m.stamp
	switch {
	case isWhole && m.interval != absent && m.idStep > 1:
		from -= m.interval
	case isWhole && h != nil && h.stamp != 0:
		from = min(h.stamp, from)
	}
	b.startRun(from)
	r := &b.run
	r.HasStart = isWhole
	r.lastStamp = m.stamp
	if h != nil {
		b.describeRun(h)
		r.born = h.stamp
	}
	if !isWhole && h != nil && h.startsJVM() && h.stamp != 0 {
		r.Uptime = max(from-h.stamp, 0)
	}
	if earlier.markingSince >= from {
		r.markingSince = earlier.markingSince
	}
	switch {
	case isWhole:
	case !earlier.isNew && h == nil:
		b.lose(m.line, "the ids go back, so another JVM's log goes on here without its start")
	default:
		subject := "the log"
		if b.runs > 1 {
			subject = fmt.Sprintf("run %d", b.runs)
		}
		b.notices.Add(model.Notice{
			Message: fmt.Sprintf("the start of %s is missing: it begins at id %d", subject, m.id),
			Remedy:  "name the earlier parts too", MissingBefore: new(r.From),
		})
	}
	if !earlier.isNew && h != nil && m.stamp < earlier.lastStamp {
		b.notices.Add(model.Notice{
			Line: m.line, Harmless: true, Message: "this JVM ran before the last had ended, and is shown after it",
		})
	}
}

// checkClock keeps the axis true, and from running backwards, where a stamp jumps.
func (b *builder) checkClock(m moment) {
	r := &b.run
	passed := m.stamp - r.lastStamp
	drift := passed - m.interval
	switch {
	case !m.follows(r.lastID) && (m.interval == absent || max(drift, -drift) > slack):
		b.notices.Add(model.Notice{
			Line: m.line, Message: fmt.Sprintf("a part is missing: the ids jump from %d to %d", r.lastID, m.id),
			Remedy: "put the missing part beside the others, and name them all",
		})
		r.shift -= min(passed, 0)
	case m.interval != absent && max(drift, -drift) > model.Second:
		b.notices.Add(model.Notice{Line: m.line, Harmless: true, Message: fmt.Sprintf(
			"the stamps jump by %s, as when a clock is set; the axis goes by the JVM's own intervals", max(drift, -drift))})
		r.shift -= drift
	case passed < -model.Second:
		b.lose(m.line, "the stamps go back by %s, so the time since the pause before is not known", -passed)
		r.shift -= passed
	}
}
