package model

import (
	"context"
	"errors"
	"slices"
)

// Key says what a column, fact or section holds, for the code that has to find it. Titles and names are for people.
type Key uint8

// The keys. Most columns and facts need none.
const (
	NoKey Key = iota
	KeyCount
	KeyTotal
	KeyMax
	KeyMain   // stays in sight where room is short, as do the count, the total and the max
	KeyTrend  // a sparkline, made by Trend
	KeyDetail // left out where room is short
	KeyFull   // the number of full collections
	KeyBefore // the first side of a comparison
	KeyAfter
	KeyLastToStop // the thread that a stop waited for
	KeyPart       // one of the lengths that a section draws as a stacked bar
	FirstOwnKey   // from here on, a package numbers keys that only it sets
)

// Fact is one named number or text.
type Fact struct {
	Name  string
	Key   Key
	Value Value
	Depth int    // its level in a tree of facts, such as the phases of a pause
	Place *Range // where a click on it leads, if anywhere
	Tone  Tone   // of a KeyPart
	Track string // a track that such a click also shows, by ID
}

// Section is a titled group of facts, for the inspector, a tab, or the text of stats.
type Section struct {
	Title string
	Key   Key
	Facts []Fact
	Lines []string // verbatim text, such as a pause's own log lines
	Path  Path     // to draw on the lanes while the section shows, in order of time
}

// Add appends a fact, unless its value is blank: what a trace does not record is left out.
func (s *Section) Add(name string, value Value) {
	if value != (Value{}) {
		s.Facts = append(s.Facts, Fact{Name: name, Value: value})
	}
}

// Heading describes a column of a table.
type Heading struct {
	Title string
	Unit  Unit
	Key   Key
}

// Table is a view of rows that are computed when asked for, so that a million of them cost nothing until shown.
// Its functions are cheap, and safe on any goroutine. Rows come in their most useful order.
type Table struct {
	Headings []Heading
	Len      int
	Cell     func(row, column int) Value
	Place    func(row int) Range  // optional: where the row is on the timeline
	Track    func(row int) string // optional: the ID of a track for the row, which can be pinned
	Trace    func(row int) int    // optional: which of several traces the row is about

	LongestFirst bool // the rows are in order of their first column of durations
}

// Column returns the index of the first column with a key, or -1.
func (t *Table) Column(key Key) int {
	return slices.IndexFunc(t.Headings, func(heading Heading) bool { return heading.Key == key })
}

// TableColumn is a heading and how to fill it.
type TableColumn struct {
	Heading
	Cell func(row int) Value
}

// ValueColumn makes a column whose cells are in a unit, or blank.
func ValueColumn(title string, unit Unit, cell func(row int) Value) TableColumn {
	return TableColumn{Heading{Title: title, Unit: unit}, cell}
}

// NumberColumn makes a column of numbers.
func NumberColumn[N ~int | ~int64 | ~float64](title string, unit Unit, cell func(row int) N) TableColumn {
	return ValueColumn(title, unit, func(row int) Value { return unit.Of(float64(cell(row))) })
}

// TimeColumn makes a column of lengths of time.
func TimeColumn(title string, cell func(row int) Time) TableColumn {
	return NumberColumn(title, UnitDuration, cell)
}

// TextColumn makes a column of words.
func TextColumn(title string, cell func(row int) string) TableColumn {
	return ValueColumn(title, UnitText, func(row int) Value { return Text(cell(row)) })
}

// Keyed gives a column a key.
func (c TableColumn) Keyed(key Key) TableColumn {
	c.Key = key
	return c
}

// TableOf makes a table of columns. Place may be nil.
func TableOf(rows int, columns []TableColumn, place func(row int) Range) *Table {
	table := &Table{Len: rows, Place: place, Cell: func(row, column int) Value { return columns[column].Cell(row) }}
	for _, column := range columns {
		table.Headings = append(table.Headings, column.Heading)
	}
	return table
}

// Row is a row of a small table that is built in full.
type Row struct {
	Cells []Value
	Place Range
}

// NewTable makes a table of ready rows. It has places if any row has one.
func NewTable(headings []Heading, rows []Row) *Table {
	table := &Table{Headings: headings, Len: len(rows), Cell: func(row, column int) Value { return rows[row].Cells[column] }}
	for _, row := range rows {
		if row.Place != (Range{}) {
			table.Place = func(row int) Range { return rows[row].Place }
			break
		}
	}
	return table
}

// ErrTooLarge means that a sheet is past a limit of size, though nothing is wrong with the trace.
var ErrTooLarge = errors.New("too large")

// Sheet is a table or a page of facts about a range. Exactly one of its functions is set. They run off the main
// goroutine, possibly several at once. Sheets with the same Tab share a tab of the window.
type Sheet struct {
	ID    string // for stats --table: "threads", "threads-by-label"
	Tab   Tab
	Title string
	// ComparedBy marks a table that a comparison of two runs lines up by the one or two names that its rows start with.
	// It is the key of those names in compare --json. The comparison takes the columns KeyCount, KeyTotal and KeyMax.
	ComparedBy string
	// About marks a sheet on the process or the recording rather than on what happened. Its tab comes last.
	About bool
	Table func(ctx context.Context, r Range) (*Table, error)
	Facts func(ctx context.Context, r Range) ([]Section, error)
}
