package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/table"
	"fermata/timeline/scenes"
)

// Limits that keep a page small whatever the trace.
const (
	maxRows      = 25
	maxFacts     = 200
	maxTextRunes = 300
)

type fact struct {
	Name, Value, Words string
	Depth              int
}

type section struct {
	Title string
	Facts []fact
	Lines []string
}

// sheet is a table or a page of facts. One with neither is left out.
type sheet struct {
	Title, Note string
	Open        bool
	Headings    []cell
	Rows        []row
	Sections    []section
}

type row struct {
	Cells  []cell
	Anchor string // to which its first cell links, if it does
	Odd    bool
}

type cell struct {
	Text   string
	Number bool
}

func shortened(text string) string {
	if runes := []rune(text); len(runes) > maxTextRunes {
		return string(runes[:maxTextRunes]) + "…"
	}
	return text
}

func facts(timeFormat scenes.TimeFormat, list []model.Fact) []fact {
	var shown []fact
	for _, f := range list[:min(len(list), maxFacts)] {
		one := fact{Name: shortened(model.Printable(f.Name)), Value: shortened(f.Value.String()), Depth: min(f.Depth, 3)}
		if f.Value.Unit != model.UnitText {
			one.Value = timeFormat.Format(f.Value.With(""))
			one.Words = model.Printable(f.Value.Text)
		}
		shown = append(shown, one)
	}
	if more := len(list) - len(shown); more > 0 {
		shown = append(shown, fact{Name: fmt.Sprintf("and %s more", model.Count(more))})
	}
	return shown
}

func sections(timeFormat scenes.TimeFormat, list []model.Section) []section {
	var shown []section
	for _, s := range list[:min(len(list), maxFacts)] {
		one := section{Title: s.Title, Facts: facts(timeFormat, s.Facts)}
		for _, line := range s.Lines[:min(len(s.Lines), maxFacts)] {
			one.Lines = append(one.Lines, shortened(model.Printable(line)))
		}
		if len(one.Facts)+len(one.Lines) > 0 {
			shown = append(shown, one)
		}
	}
	return shown
}

func (b builder) sheet(c *chapter, source model.Sheet) *sheet {
	built := &sheet{Title: analysis.SheetTitle(source), Open: source.ComparedBy != ""}
	b.jobs.Go(func() error {
		if source.Table == nil {
			list, err := source.Facts(b.ctx, c.within)
			built.Sections = sections(c.timeFormat, list)
			return err
		}
		rows, err := source.Table(b.ctx, c.within)
		if errors.Is(err, model.ErrTooLarge) {
			built.Note = err.Error()
			return nil
		}
		if err == nil {
			rows, built.Note = excerpt(rows)
			built.fill(rows, min(rows.Len, maxRows), c.timeFormat.Format)
		}
		return err
	})
	return built
}

// excerpt chooses the rows of a long table to show. The first rows of one in time order say little, so such a table
// gives its longest.
func excerpt(rows *model.Table) (*model.Table, string) {
	if rows.Len <= maxRows {
		return rows, model.Count(rows.Len).String()
	}
	length := slices.IndexFunc(rows.Headings, func(h model.Heading) bool { return h.Unit == model.UnitDuration })
	if length < 0 || rows.Headings[0].Unit != model.UnitInstant {
		return rows, fmt.Sprintf("the first %d of %s", maxRows, model.Count(rows.Len))
	}
	note := fmt.Sprintf("the top %d of %s by %s", maxRows, model.Count(rows.Len), strings.ToLower(rows.Headings[length].Title))
	if rows.LongestFirst {
		return rows, note
	}
	return table.Top(rows, length, maxRows), note
}

// fill takes a table's headings and its first rows.
func (s *sheet) fill(from *model.Table, rows int, format func(model.Value) string) {
	for _, heading := range from.Headings {
		s.Headings = append(s.Headings, cell{model.Printable(heading.Title), heading.Unit != model.UnitText})
	}
	for i := range rows {
		cells := slices.Clone(s.Headings)
		for column := range cells {
			cells[column].Text = shortened(format(from.Cell(i, column)))
		}
		s.Rows = append(s.Rows, row{Cells: cells})
	}
}
