package cli

import (
	"bufio"
	"io"
	"strings"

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

func padding(text string, width int) string {
	return strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0))
}

func widen(width *int, text string) {
	*width = max(*width, min(uniseg.StringWidth(text), widestColumn))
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

// table prints up to limit rows after a margin, with numbers to the right of their columns.
func (p *printer) table(margin string, t *model.Table, limit int) {
	rows := min(t.Len, limit)
	text := func(row, column int) string {
		if row < 0 {
			return model.Printable(t.Headings[column].Title)
		}
		return p.format(t.Cell(row, column))
	}
	widths := make([]int, len(t.Headings))
	for row := -1; row < rows; row++ {
		for column := range widths {
			widen(&widths[column], text(row, column))
		}
	}
	cells := make([]string, len(widths))
	for row := -1; row < rows; row++ {
		for column, width := range widths {
			if cell := text(row, column); t.Headings[column].Unit == model.UnitText {
				cells[column] = cell + padding(cell, width)
			} else {
				cells[column] = padding(cell, width) + cell
			}
		}
		p.line(margin + strings.Join(cells, indent))
	}
	if rows < t.Len {
		p.line(margin + "and " + model.Count(t.Len-rows).String() + " more")
	}
}
