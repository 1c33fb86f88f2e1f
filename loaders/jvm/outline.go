package jvm

import (
	"slices"

	"fermata/model"
)

// outline builds the tree of one pause's phases from its tokens. The log nests phases in three ways: by indenting
// rows, by a start line and an end line around their parts, and by brackets.
type outline struct {
	rows     []phaseRow // parents come before their parts
	indents  []uint8
	starts   []stepStart
	brackets []openBracket
	hasSteps bool
}

type phaseRow struct {
	word       *word
	length     model.Time // the mean, if it is timed for each worker
	spread     sizes      // least, mean and most, in milliseconds or as counts
	first, end int32      // its workers' values
	depth      int32
	traits     traits
	step       bool
}

type stepStart struct {
	word *word
	row  int
}

type openBracket struct {
	word  *word
	sizes sizes
	stamp stamp
}

const maxPhaseRows = 2000

func (o *outline) reset() {
	o.rows, o.indents, o.starts, o.brackets = o.rows[:0], o.indents[:0], o.starts[:0], o.brackets[:0]
	o.hasSteps = false
}

// add takes a token of a phase, and ignores any other.
func (o *outline) add(t *token) {
	switch t.kind {
	case tokenPhase:
		o.addRow(t)
	case tokenWorkerValues:
		if n := len(o.rows); n > 0 && o.rows[n-1].traits&ofWorkers != 0 && o.rows[n-1].first == o.rows[n-1].end {
			o.rows[n-1].first, o.rows[n-1].end = t.first, t.end
		}
	case tokenStepStart:
		if len(o.starts) == 2*maxGroupDepth {
			o.starts = slices.Delete(o.starts, 0, 1)
		}
		o.starts, o.indents = append(o.starts, stepStart{t.word, len(o.rows)}), o.indents[:0]
	case tokenStepEnd:
		o.endStep(t.word, t.length)
	case tokenOpen:
		if len(o.brackets) < maxGroupDepth {
			o.brackets = append(o.brackets, openBracket{t.word, t.sizes, t.stamp})
		}
	}
}

func (o *outline) addRow(t *token) {
	if role := t.word.role; o.hasSteps && (role == roleParallel || role == roleRootRegionWait) {
		// What was timed during an evacuation, such as references, is part of the rows that follow it.
		o.rows, o.starts, o.hasSteps = slices.DeleteFunc(o.rows, func(row phaseRow) bool { return row.step }), o.starts[:0], false
	}
	for len(o.indents) > 0 && o.indents[len(o.indents)-1] >= t.indent {
		o.indents = o.indents[:len(o.indents)-1]
	}
	depth := int32(len(o.indents))
	if o.indents = append(o.indents, t.indent); len(o.rows) == maxPhaseRows || o.repeats(t.word, t.length, depth) {
		return
	}
	o.rows = append(o.rows, phaseRow{})
	row := &o.rows[len(o.rows)-1]
	row.word, row.length, row.spread, row.first, row.end, row.depth, row.traits = t.word, t.length, t.sizes, t.first, t.end, depth, t.traits
}

// repeats recognises the second copy of a line, where two outputs go to one stream.
func (o *outline) repeats(name *word, length model.Time, depth int32) bool {
	if len(o.rows) == 0 {
		return false
	}
	last := &o.rows[len(o.rows)-1]
	return len(last.word.text) == len(name.text) && last.length == length && last.depth == depth && last.word.text == name.text
}

func (o *outline) endStep(name *word, length model.Time) {
	row, at := phaseRow{word: name, length: length, spread: noSizes(), step: true}, len(o.rows)
	for i, start := range slices.Backward(o.starts) {
		if start.word.text == name.text {
			at, o.starts = start.row, o.starts[:i]
			break
		}
	}
	repeated := at < len(o.rows) && o.rows[at].word.text == name.text && o.rows[at].step
	if o.indents = o.indents[:0]; len(o.rows) == maxPhaseRows || repeated || o.repeats(name, length, 0) {
		return
	}
	for i := at; i < len(o.rows); i++ {
		o.rows[i].depth, o.rows[i].step = o.rows[i].depth+1, true
	}
	o.rows, o.hasSteps = slices.Insert(o.rows, at, row), true
}

// closeBracket ends the innermost bracket that an earlier line opened, if there is one.
func (o *outline) closeBracket(length model.Time) (closed openBracket, found bool) {
	if len(o.brackets) == 0 {
		return closed, false
	}
	closed, o.brackets = o.brackets[len(o.brackets)-1], o.brackets[:len(o.brackets)-1]
	if closed.word.isName && closed.word.baseName() != "GC" {
		o.endStep(closed.word, length)
	}
	return closed, true
}

// isTime reports whether a row is a length of time that is not the sum of its neighbours.
func (r *phaseRow) isTime() bool {
	return r.traits&isCount == 0 && r.word.role != roleWorkerStart && r.word.role != roleWorkerEnd && r.word.role != roleWorkerTotal
}
