package hotspot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"fermata/model"
	"fermata/model/analysis"
)

// Closeup is all that can be shown of one pause. It is made when somebody looks at it.
type Closeup struct {
	Lines        []string // of the log, if there is one
	LinesLeftOut int      // lines that are not kept
	rows         []Phase

	LargestFreeChunk float64 // of the old generation of CMS before it, in bytes, or 0

	phases, workers []model.Mark // from the start of the pause
}

const (
	maxWorkerLanes = 256
	phaseLevels    = 3
)

// NewCloseup lays phases out within their pause.
func NewCloseup(pause model.Range, phases []Phase) *Closeup {
	c := &Closeup{rows: phases}
	c.layOut(0, 0, model.Range{To: pause.Length()})
	for _, marks := range [][]model.Mark{c.phases, c.workers} {
		slices.SortStableFunc(marks, func(a, b model.Mark) int { return cmp.Compare(a.From, b.From) })
	}
	return c
}

// storedCloseup has the lengths of the phases, but not each worker's.
func (v *View) storedCloseup(index int) (*Closeup, error) {
	c := v.Collection(index)
	phases := v.storedPhases(&c)
	for i := range phases {
		phases[i].OfWorkers = false // with no lanes to fill, its parts are laid out under it
	}
	return NewCloseup(c.Span(), phases), nil
}

func (v *View) storedPhases(c *Collection) (phases []Phase) {
	for _, sample := range v.PhasesOf(c) {
		path := v.Paths[sample.Path]
		phase := Phase{Name: path.Name, Role: path.Role, OfWorkers: path.ofWorkers, Length: model.Time(sample.Length)}
		for id := path.Parent; id != 0; id = v.Paths[id].Parent {
			phase.Depth++
		}
		phases = append(phases, phase)
	}
	return phases
}

// layOut places the rows of one depth, from first on, end to end within their parent. The log gives only lengths,
// so the order is that of its rows. It returns the index after the last of their parts.
func (c *Closeup) layOut(first int, depth int, parent model.Range) int {
	at, i := parent.From, first
	var lanes []model.Time
	for i < len(c.rows) && c.rows[i].Depth >= depth {
		row := &c.rows[i]
		i++
		if row.Depth > depth {
			continue
		}
		values := row.Workers[:min(len(row.Workers), maxWorkerLanes)]
		if row.Role == RoleWorkerStart {
			var starts analysis.Moments
			for _, start := range values {
				starts.Add(start)
			}
			lanes = lanes[:0]
			for _, start := range values {
				lanes = append(lanes, at+milliseconds(start-starts.Least))
			}
		}
		if !row.isTime() {
			continue
		}
		span := model.Range{From: at, To: at + row.Length}.Clip(parent)
		tone := phaseTone(row)
		if span.Length() > 0 && depth < phaseLevels {
			c.phases = append(c.phases, model.Mark{
				Range: span, Row: depth, Tone: tone, Name: row.Name, Label: row.spreadText(),
			})
		}
		if !row.OfWorkers {
			lanes = nil
			i = c.layOut(i, depth+1, span)
		}
		for worker, value := range values {
			if worker == len(lanes) {
				lanes = append(lanes, at)
			}
			busy := (model.Range{From: lanes[worker], To: lanes[worker] + milliseconds(value)}).Clip(parent)
			if busy.Length() > 0 {
				c.workers = append(c.workers, model.Mark{Range: busy, Row: worker, Tone: tone, Name: row.Name})
				lanes[worker] = busy.To
			}
		}
		at = span.To
	}
	return i
}

func milliseconds[T float32 | float64](value T) model.Time {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return model.Time(min(float64(value)*float64(model.Millisecond)+0.5, LongestTime))
}

// phaseTone gives a phase the same colour in every pause.
func phaseTone(p *Phase) model.Tone {
	switch p.Role {
	case RoleTermination, RoleRootRegionWait:
		return model.ToneGCWait
	case RoleOther, RoleWorkerOther, RoleUnaccounted:
		return model.ToneMuted
	case RoleObjectCopy, RoleParallel:
		return model.ToneYoung
	}
	hash := 0
	for _, c := range []byte(p.Name) {
		hash = (hash*31 + int(c)) & 0xffff
	}
	return model.Category(hash)
}

func (r *Phase) spreadText() string {
	switch {
	case !r.OfWorkers:
		return ""
	case r.IsCount:
		return fmt.Sprintf("mean; %s to %s", model.UnitCount.Of(float64(r.Least)), model.UnitCount.Of(float64(r.Most)))
	}
	return fmt.Sprintf("mean; %s to %s", milliseconds(r.Least), milliseconds(r.Most))
}

func (v *View) phaseCloseup() model.Closeup {
	return model.Closeup{
		Rows: make([]string, phaseLevels), Prompt: "Zoom into a pause to see its phases",
		Fetch: v.fetch(func(c *Closeup) []model.Mark { return c.phases }),
	}
}

func (v *View) workerCloseup() model.Closeup {
	flags := "-Xlog:gc+phases*=trace"
	if v.MainRun().Predates(9) {
		flags = "-XX:G1LogLevel=finest"
	}
	shape := model.Closeup{
		Rows: make([]string, maxWorkerLanes), Prompt: "Zoom into a pause to see its workers (needs " + flags + ")",
		Fetch: v.fetch(func(c *Closeup) []model.Mark { return c.workers }),
	}
	for i := range shape.Rows {
		shape.Rows[i] = strconv.Itoa(i)
	}
	return shape
}

func (v *View) fetch(pick func(*Closeup) []model.Mark) model.Fetch {
	const mostPauses, leastShare = 32, 40 // the longest must fill a fortieth of the range
	return func(r model.Range) ([]model.Mark, bool) {
		i, j := v.Pauses.Starting(r)
		for open := range v.Pauses.Open(r.From) {
			i = min(i, open)
		}
		if i == j || j-i > mostPauses || v.Pauses.LengthAt(v.Pauses.Longest(i, j)) < r.Length()/leastShare {
			return nil, false
		}
		var marks []model.Mark
		for ; i < j; i++ {
			pause := v.CollectionOfPause(i)
			closeup, err := v.ReadCloseup(pause.Index)
			if err != nil {
				continue // clicking it says why
			}
			for _, mark := range pick(closeup) {
				mark.Range = mark.Shift(pause.From)
				marks = append(marks, mark)
			}
		}
		return marks, true
	}
}
