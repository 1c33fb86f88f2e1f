package scan

import (
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// Outline builds the tree of one pause's phases from its tokens. The log nests phases in three ways: by indenting
// rows, by a start line and an end line around their parts, and by brackets.
type Outline struct {
	Rows     []phaseRow // parents come before their parts
	indents  []uint8
	starts   []stepStart
	Brackets []OpenBracket
	hasSteps bool
}

type phaseRow struct {
	hotspot.Phase
	First, End int32 // its workers' values
	step       bool
}

type stepStart struct {
	word *Word
	row  int
}

type OpenBracket struct {
	Word  *Word
	Sizes hotspot.Sizes
	Stamp Stamp
}

const maxPhaseRows = 2000

func (o *Outline) Reset() {
	o.Rows = o.Rows[:0]
	o.indents = o.indents[:0]
	o.starts = o.starts[:0]
	o.Brackets = o.Brackets[:0]
	o.hasSteps = false
}

// Add takes a token of a phase, and ignores any other.
func (o *Outline) Add(t *Token) {
	switch t.Kind {
	case TokenPhase:
		o.addRow(t)
	case tokenWorkerValues:
		if n := len(o.Rows); n > 0 && o.Rows[n-1].OfWorkers && o.Rows[n-1].First == o.Rows[n-1].End {
			o.Rows[n-1].First = t.First
			o.Rows[n-1].End = t.End
		}
	case TokenStepStart:
		if len(o.starts) == 2*maxGroupDepth {
			o.starts = slices.Delete(o.starts, 0, 1)
		}
		o.starts = append(o.starts, stepStart{t.Word, len(o.Rows)})
		o.indents = o.indents[:0]
	case tokenStepEnd:
		o.endStep(t.Word, t.Length)
	case TokenClose:
		o.CloseBracket(t.Length)
	case TokenOpen:
		if len(o.Brackets) < maxGroupDepth {
			o.Brackets = append(o.Brackets, OpenBracket{t.Word, t.Sizes, t.Stamp})
		}
	}
}

func (o *Outline) addRow(t *Token) {
	role := t.Word.Role
	if o.hasSteps && (role.IsParallel() || role == hotspot.RoleRootRegionWait) {
		// What was timed during an evacuation, such as references, is part of the rows that follow it.
		o.Rows = slices.DeleteFunc(o.Rows, func(row phaseRow) bool { return row.step })
		o.starts = o.starts[:0]
		o.hasSteps = false
	}
	for len(o.indents) > 0 && o.indents[len(o.indents)-1] >= t.Indent {
		o.indents = o.indents[:len(o.indents)-1]
	}
	depth := len(o.indents)
	o.indents = append(o.indents, t.Indent)
	if len(o.Rows) == maxPhaseRows || o.repeats(t.Word, t.Length, depth) {
		return
	}
	o.Rows = append(o.Rows, phaseRow{})
	row := &o.Rows[len(o.Rows)-1]
	row.Name, row.Role, row.Depth, row.Length = t.Word.Name, role, depth, t.Length
	row.OfWorkers, row.IsCount = t.Traits&ofWorkers != 0, t.Traits&isCount != 0
	row.Least, row.Mean, row.Most = t.Sizes.Before, t.Sizes.After, t.Sizes.Capacity
	row.First, row.End = t.First, t.End
}

// repeats recognises the second copy of a line, where two outputs go to one stream.
func (o *Outline) repeats(name *Word, length model.Time, depth int) bool {
	if len(o.Rows) == 0 {
		return false
	}
	last := &o.Rows[len(o.Rows)-1]
	return last.Length == length && last.Depth == depth && last.Name == name.Name
}

func (o *Outline) endStep(name *Word, length model.Time) {
	at := len(o.Rows)
	for i, start := range slices.Backward(o.starts) {
		if start.word.Text == name.Text {
			at, o.starts = start.row, o.starts[:i]
			break
		}
	}
	repeated := at < len(o.Rows) && o.Rows[at].Name == name.Name && o.Rows[at].step
	o.indents = o.indents[:0]
	if len(o.Rows) == maxPhaseRows || repeated || o.repeats(name, length, 0) {
		return
	}
	for i := at; i < len(o.Rows); i++ {
		o.Rows[i].Depth++
		o.Rows[i].step = true
	}
	none := hotspot.Unknown()
	phase := hotspot.Phase{Name: name.Name, Role: name.Role, Length: length, Least: none, Mean: none, Most: none}
	o.Rows = slices.Insert(o.Rows, at, phaseRow{Phase: phase, step: true})
	o.hasSteps = true
}

// CloseBracket ends the innermost bracket that an earlier line opened, if there is one.
func (o *Outline) CloseBracket(length model.Time) (closed OpenBracket) {
	if len(o.Brackets) == 0 {
		return closed
	}
	closed = o.Brackets[len(o.Brackets)-1]
	o.Brackets = o.Brackets[:len(o.Brackets)-1]
	if closed.Word.isName && closed.Word.BaseName() != "GC" {
		o.endStep(closed.Word, length)
	}
	return closed
}
