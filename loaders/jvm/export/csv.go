package export

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
)

var columnName = regexp.MustCompile(`^([@_#\pL][\pL\d_ .@/:()-]*)?$`)

// preamble is what exporters put above a table: remarks, and the line that tells a spreadsheet the separator.
var preamble = regexp.MustCompile(`^((# .*|sep=.)?\r?\n)*`)

func newCSV(input io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(input)
	rows.Comma = separator
	rows.FieldsPerRecord = -1
	rows.LazyQuotes = separator == '\t' // tabs are mostly written with no quoting at all
	return rows
}

// guessCSV looks for rows of one width. A log has commas of its own, so those also need a header or quotes.
func guessCSV(head []byte) (Syntax, bool) {
	const rowsToSee = 20
	start := len(preamble.Find(head))
	head = head[start:]
	for _, separator := range "\t;," {
		rows := newCSV(bytes.NewReader(head), separator)
		first, err := rows.Read()
		if err != nil {
			continue
		}
		alike, unlike := 0, 0
		for range rowsToSee {
			row, err := rows.Read()
			if err == nil && len(row) == len(first) {
				alike++
			} else if !errors.Is(err, io.EOF) {
				unlike++
			}
		}
		header := !slices.ContainsFunc(first, func(name string) bool { return !columnName.MatchString(name) })
		quoted := bytes.Contains(head, []byte("\n\"")) || bytes.Contains(head, []byte(string(separator)+`"`))
		table := len(first) > 1 && (header || quoted || separator == '\t')
		oneColumn := len(first) == 1 && separator == ',' && quoted
		if (table || oneColumn) && alike > 0 && alike >= 4*(unlike-1) {
			return Syntax{Separator: separator, Header: header, Start: int64(start)}, true
		}
	}
	return Syntax{}, false
}

func (r *Reader) readCSV(size int64, last bool) error {
	r.next = max(r.next, min(r.Syntax.Start, size))
	start := r.next
	rows := newCSV(io.NewSectionReader(r.Input, start, size-start), r.Syntax.Separator)
	rows.ReuseRecord = true
	var roles []role
	var record Record
	for {
		row, err := rows.Read()
		offset, end := r.next, start+rows.InputOffset()
		var malformed *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.As(err, &malformed):
			return err
		case end == size && !last && (err != nil || !r.endsLine(size)):
			return nil //nolint:nilerr // the rest of the row is yet to come
		}
		r.next = end
		if err != nil {
			r.damage(offset, "a row of the export is damaged or cut short, and is left out: "+malformed.Err.Error())
			continue
		}
		if r.columns == nil && r.Syntax.Header {
			r.columns = slices.Clone(row)
			continue
		}
		for i := len(roles); i < len(row); i++ {
			roles = append(roles, roleOf(r.column(i)))
		}
		record = Record{Text: record.Text, Origin: record.Origin[:0], Time: record.Time[:0], Offset: offset}
		if err := r.takeRow(row, roles, &record); err != nil {
			return err
		}
	}
}

func (r *Reader) takeRow(row []string, roles []role, record *Record) error {
	for i, value := range row {
		if roles[i] != saysNothing && r.column(i) != r.Field {
			record.note(roles[i], []byte(value))
		}
	}
	for i, value := range row {
		record.Field = r.column(i)
		if r.Field != "" && r.Field != record.Field {
			continue
		}
		record.Text = append(record.Text[:0], value...)
		if err := r.Take(*record); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) column(i int) string {
	if i < len(r.columns) && r.columns[i] != "" {
		return r.columns[i]
	}
	return "column " + strconv.Itoa(i+1)
}

func (r *Reader) endsLine(size int64) bool {
	var end [1]byte
	n, _ := r.Input.ReadAt(end[:], size-1)
	return n == 1 && end[0] == '\n'
}
