package cli

import (
	"bufio"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"fermata/model"
)

const (
	indent       = "  "
	proseWidth   = 100
	widestColumn = 60 // a longer cell pushes its own row along, not every row
)

// printer lays out text for people. All that goes through it is safe for a terminal. It keeps the first error for flush.
type printer struct {
	out     *bufio.Writer
	width   int
	started bool
	format  func(model.Value) string
}

func newPrinter(w io.Writer) *printer {
	p := &printer{out: bufio.NewWriter(w), width: proseWidth, format: model.Value.String}
	if fd, is := terminal(w); is {
		if width, _, err := term.GetSize(fd); err == nil && width >= 40 {
			p.width = min(width-1, proseWidth)
		}
	}
	return p
}

func (p *printer) flush() error { return p.out.Flush() }

func (p *printer) line(text string) {
	p.started = true
	_, _ = p.out.WriteString(model.Printable(strings.TrimRight(text, " ")) + "\n")
}

// heading starts a block, apart from the one before.
func (p *printer) heading(title string) {
	if p.started {
		p.line("")
	}
	p.line(title)
}

// prose wraps text after a lead, and hangs the later lines under the first.
func (p *printer) prose(lead, text string) {
	line, margin := lead, uniseg.StringWidth(lead)
	for i, word := range strings.Fields(model.Printable(text)) {
		if i > 0 && uniseg.StringWidth(line+word) > p.width {
			p.line(line)
			line = strings.Repeat(" ", margin)
		}
		line += word + " "
	}
	p.line(line)
}

// textWidth spares plain text the search for graphemes, which would be a third of the cost of a long table.
func textWidth(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return (r < ' ' || r > '~') && r != 'µ' }) {
		return uniseg.StringWidth(text)
	}
	return utf8.RuneCountInString(text)
}

func padding(text string, width int) string {
	return strings.Repeat(" ", max(width-textWidth(text), 0))
}

func widen(width *int, text string) {
	*width = max(*width, min(textWidth(text), widestColumn))
}

// sections lines up the numbers of all the sections in one column.
func (p *printer) sections(sections []model.Section) {
	name := func(fact model.Fact) string { return strings.Repeat(indent, fact.Depth+1) + model.Printable(fact.Name) }
	var nameWidth, numberWidth int
	for _, section := range sections {
		for _, fact := range section.Facts {
			widen(&nameWidth, name(fact))
			if fact.Value.Unit != model.UnitText {
				widen(&numberWidth, p.format(fact.Value.With("")))
			}
		}
	}
	for _, section := range sections {
		if len(section.Facts)+len(section.Lines) > 0 {
			p.heading(section.Title)
		}
		for _, fact := range section.Facts {
			value := fact.Value
			if value.Unit != model.UnitText {
				value.Text = ""
			}
			lead := name(fact) + padding(name(fact), nameWidth) + indent
			p.line(lead + padding(p.format(value), numberWidth) + p.format(fact.Value))
		}
		for _, line := range section.Lines {
			p.line(indent + line)
		}
	}
}

// texts yields a table's headings, and then its first rows. The rows of a sorted table lie all over memory,
// so they are fetched a batch at a time, which lets the waits overlap.
func (p *printer) texts(t *model.Table, rows int) iter.Seq[[]string] {
	const batch = 256
	return func(yield func([]string) bool) {
		var cells []string
		for _, heading := range t.Headings {
			cells = append(cells, model.Printable(heading.Title))
		}
		var values []model.Value
		for row := 0; yield(cells) && row < rows; row++ {
			if row%batch == 0 {
				values = appendValues(values[:0], t, row, min(row+batch, rows))
			}
			for column := range cells {
				cells[column] = p.format(values[row%batch*len(cells)+column])
			}
		}
	}
}

func appendValues(values []model.Value, t *model.Table, from, to int) []model.Value {
	for row := from; row < to; row++ {
		for column := range t.Headings {
			values = append(values, t.Cell(row, column))
		}
	}
	return values
}

// table prints up to limit rows after a margin, with numbers to the right of their columns.
func (p *printer) table(margin string, t *model.Table, limit int) {
	rows := min(t.Len, limit)
	widths := make([]int, len(t.Headings))
	for cells := range p.texts(t, rows) {
		for column, cell := range cells {
			widen(&widths[column], cell)
		}
	}
	var line []byte
	for cells := range p.texts(t, rows) {
		line = append(line[:0], margin...)
		for column, cell := range cells {
			first, second := padding(cell, widths[column]), cell
			if t.Headings[column].Unit == model.UnitText {
				first, second = second, first
			}
			line = append(line, first...)
			line = append(line, second...)
			line = append(line, indent...)
		}
		p.line(string(line))
	}
	if rows < t.Len {
		p.line(margin + "and " + model.Count(t.Len-rows).String() + " more")
	}
}
