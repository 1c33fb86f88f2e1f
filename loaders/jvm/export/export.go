// Package export reads what log services hand out: records in JSON or CSV, with a log's text in one of their fields.
//
// It does not know which field that is. A caller first asks for every field, and then for the one that it recognised.
package export

import (
	"bytes"
	"io"
	"regexp"
)

// Syntax is how the records of an export are written.
type Syntax struct {
	JSON      bool
	Separator rune  // of CSV
	Header    bool  // the first row of CSV names the columns
	Start     int64 // where that row is
}

// Record is a log's text, and what the export says about it. Its bytes are good until the next record.
type Record struct {
	Field  string // the path or column of Text; empty for a line that stands among the records and is none
	Text   []byte
	Origin []byte // the values that say who wrote it, as AppendOrigin joins them
	Time   []byte // when it arrived, as the export has it
	Offset int64
}

// Reader reads an export that may be growing.
type Reader struct {
	Input  io.ReaderAt
	Syntax Syntax
	// Field is where the log's text is. If it is empty, every text of every field is a record.
	Field string
	// Take is given each record. An error ends the reading.
	Take func(Record) error
	// Skip, if set, is shown the other texts of a record that lacks Field.
	Skip func(Record)
	// Damage, if set, is told of what cannot be read.
	Damage func(offset int64, message string)

	next    int64 // where to go on
	taken   int64 // records before this offset have been handed over
	broken  bool  // the rest cannot be read
	columns []string
}

// Read goes on through the whole records among the first size bytes. With last set, it accounts for the remainder.
func (r *Reader) Read(size int64, last bool) error {
	if r.Syntax.JSON {
		return r.readJSON(size, last)
	}
	return r.readCSV(size, last)
}

func (r *Reader) damage(offset int64, message string) {
	if r.Damage != nil {
		r.Damage(offset, message)
	}
}

var startOfJSON = regexp.MustCompile(`^\s*(\{\s*"|\[\s*([{"]|\[\s*[{"\d]))`)

// Guess tells from the start of an input which syntax it may have. Only the fields' content can make that sure.
func Guess(head []byte) (syntax Syntax, found bool) {
	if startOfJSON.Match(head) {
		return Syntax{JSON: true}, true
	}
	syntax, found = guessCSV(head)
	if found {
		return syntax, true
	}
	return Syntax{JSON: true}, bytes.Contains(head, []byte("\n{\""))
}
