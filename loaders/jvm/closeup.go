package jvm

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"sync"

	"fermata/loaders/secret"
	"fermata/model"
)

// closeup is one pause as its own lines tell it.
type closeup struct {
	lines   []string
	more    int // lines that are not kept
	rows    []phaseRow
	values  []float64
	phases  []model.Mark
	workers []model.Mark
}

const (
	maxCloseupText  = 16 << 20
	maxCloseupLines = 500
	maxWorkerLanes  = 256
	phaseLevels     = 3
)

// closeupCache keeps the close-ups in view. Snapshots share it.
type closeupCache struct {
	mutex  sync.Mutex
	byText map[stretch]*closeup
}

func (v *view) closeupOf(index int) (*closeup, error) {
	const mostKept = 256
	cache, key := v.closeups, v.textAt(index)
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if kept := cache.byText[key]; kept != nil {
		return kept, nil
	}
	text, err := v.read(key)
	if err != nil {
		return nil, err
	}
	if cache.byText == nil || len(cache.byText) == mostKept {
		cache.byText = map[stretch]*closeup{}
	}
	cache.byText[key] = newCloseup(v.spanAt(index), v.idAt(index), text, v.secrets)
	return cache.byText[key], nil
}

// read gets a collection's lines by way of their pages, which tell if the file has changed.
func (v *view) read(lines stretch) (text []byte, err error) {
	from, to := lines.offset, min(lines.end, lines.offset+maxCloseupText)
	first := sort.Search(v.pages.Len(), func(i int) bool { return v.pages.At(i).Offset+int64(v.pages.At(i).Size) > from })
	var data []byte
	for _, page := range v.pages.Between(first, v.pages.Len()) {
		if page.Offset >= to {
			break
		}
		if data, err = v.log.Read(page, data); err != nil {
			return nil, err
		}
		text = append(text, data[max(from-page.Offset, 0):min(to-page.Offset, int64(len(data)))]...)
	}
	return text, nil
}

func newCloseup(span model.Range, id int32, text []byte, secrets secret.Policy) *closeup {
	s, result := scanner{everything: true}, &closeup{}
	var tree outline
	for s.reset(text, 0); s.reader.next(); {
		if len(s.reader.text) == 0 {
			continue
		}
		s.tokens = s.tokens[:0]
		own := s.line(s.reader.text)
		if s.id != noID && s.id != id && s.id != id+1 {
			continue
		}
		for i := range s.tokens {
			if t := &s.tokens[i]; t.kind == tokenClose {
				tree.closeBracket(t.length)
			} else {
				tree.add(t)
			}
		}
		if kind := typeOf(s.tokens, own); kind == lineForeign || kind == lineRegions || len(result.lines) == maxCloseupLines {
			result.more++
		} else {
			result.lines = append(result.lines, model.Printable(secrets.Line(string(undecorated(s.reader.text)))))
		}
	}
	result.rows, result.values = tree.rows, s.values
	result.layOut(0, 0, span)
	for _, marks := range [][]model.Mark{result.phases, result.workers} {
		slices.SortStableFunc(marks, func(a, b model.Mark) int { return cmp.Compare(a.From, b.From) })
	}
	return result
}

// undecorated drops what every line of a unified pause starts with, which would fill a narrow panel.
func undecorated(line []byte) []byte {
	if _, tail, found := bytes.Cut(line, []byte("] GC(")); found && line[0] == '[' {
		_, message, _ := bytes.Cut(tail, []byte(") "))
		return message
	}
	return line
}

// layOut places the rows of one depth, from first on, end to end within their parent. The log gives only lengths,
// so the order is that of its rows. It returns the index after the last of their parts.
func (c *closeup) layOut(first int, depth int32, parent model.Range) int {
	at, i := parent.From, first
	var lanes []model.Time
	for i < len(c.rows) && c.rows[i].depth >= depth {
		row := &c.rows[i]
		if i++; row.depth > depth {
			continue
		}
		values := c.values[row.first:row.end]
		values = values[:min(len(values), maxWorkerLanes)]
		if row.word.role == roleWorkerStart {
			earliest := math.Inf(1)
			for _, start := range values {
				if start < earliest {
					earliest = start
				}
			}
			lanes = lanes[:0]
			for _, start := range values {
				lanes = append(lanes, at+milliseconds(start-earliest))
			}
		}
		if !row.isTime() {
			continue
		}
		span := model.Range{From: at, To: at + row.length}.Clip(parent)
		tone := phaseTone(row.word)
		if span.Length() > 0 && depth < phaseLevels {
			c.phases = append(c.phases, model.Mark{Range: span, Row: int(depth), Tone: tone, Name: row.word.name, Label: row.spreadText()})
		}
		if row.traits&ofWorkers == 0 {
			lanes = nil
			i = c.layOut(i, depth+1, span)
		}
		for worker, value := range values {
			if worker == len(lanes) {
				lanes = append(lanes, at)
			}
			if busy := (model.Range{From: lanes[worker], To: lanes[worker] + milliseconds(value)}).Clip(parent); busy.Length() > 0 {
				c.workers = append(c.workers, model.Mark{Range: busy, Row: worker, Tone: tone, Name: row.word.name})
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
	return number{value: float64(value)}.times(model.Millisecond)
}

// phaseTone gives a phase the same colour in every pause.
func phaseTone(name *word) model.Tone {
	switch {
	case name.role == roleTermination || name.role == roleRootRegionWait:
		return model.ToneGCWait
	case name.name == "Other" || name.name == "GC Worker Other":
		return model.ToneMuted
	case name.role == roleObjectCopy || name.name == "Parallel Time" || name.name == "Evacuate Collection Set":
		return model.ToneYoung
	}
	hash := 0
	for _, c := range []byte(name.name) {
		hash = (hash*31 + int(c)) & 0xffff
	}
	return model.Category(hash)
}

func (r *phaseRow) spreadText() string {
	switch {
	case r.traits&ofWorkers == 0:
		return ""
	case r.traits&isCount != 0:
		return fmt.Sprintf("mean; %s to %s", model.UnitCount.Of(float64(r.spread.before)), model.UnitCount.Of(float64(r.spread.capacity)))
	}
	return fmt.Sprintf("mean; %s to %s", milliseconds(r.spread.before), milliseconds(r.spread.capacity))
}

func (v *view) phaseCloseup() model.Closeup {
	return model.Closeup{
		Rows: make([]string, phaseLevels), Prompt: "Zoom into a pause to see its phases",
		Fetch: v.fetch(func(c *closeup) []model.Mark { return c.phases }),
	}
}

func (v *view) workerCloseup() model.Closeup {
	flags := "-Xlog:gc+phases*=trace"
	if v.mainRun().legacy {
		flags = "-XX:G1LogLevel=finest"
	}
	shape := model.Closeup{
		Rows: make([]string, maxWorkerLanes), Prompt: "Zoom into a pause to see its workers (needs " + flags + ")",
		Fetch: v.fetch(func(c *closeup) []model.Mark { return c.workers }),
	}
	for i := range shape.Rows {
		shape.Rows[i] = strconv.Itoa(i)
	}
	return shape
}

func (v *view) fetch(pick func(*closeup) []model.Mark) model.Fetch {
	const mostPauses, leastShare = 32, 40 // the longest must fill a fortieth of the range
	return func(r model.Range) ([]model.Mark, bool) {
		i, j := v.pauses.Starting(r)
		for open := range v.pauses.Open(r.From) {
			i = min(i, open)
		}
		if i == j || j-i > mostPauses || v.pauses.LengthAt(v.pauses.Longest(i, j)) < r.Length()/leastShare {
			return nil, false
		}
		var marks []model.Mark
		for ; i < j; i++ {
			// An unreadable pause stays empty here; clicking it says why.
			if c, err := v.closeupOf(v.indexOf(v.pauses.At(i))); err == nil {
				marks = append(marks, pick(c)...)
			}
		}
		return marks, true
	}
}
