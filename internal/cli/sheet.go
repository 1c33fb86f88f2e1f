package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/table"
)

// sheetOptions is stats --table, which prints any tab of the window.
type sheetOptions struct {
	id, sort, filter string
	limit            uint32
	csv              bool
}

func (o *sheetOptions) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.id, "table", "", "print only the table with this `ID`; plain stats lists them")
	flags.StringVar(&o.sort, "sort", "", "sort the table by `COLUMN`, or by -COLUMN for the greatest first")
	flags.StringVar(&o.filter, "filter", "", "keep the table's rows that hold `TEXT`")
	flags.Uint32Var(&o.limit, "limit", 0, "keep the table's first `N` rows")
	flags.BoolVar(&o.csv, "csv", false, "print the table as CSV, with exact numbers")
}

func (o *sheetOptions) check(cmd *cobra.Command) error {
	if o.id == "" && *o != (sheetOptions{}) {
		return usageError(cmd, errors.New("--sort, --filter, --limit and --csv need --table"))
	}
	return nil
}

func sheetIDs(trace *model.Trace) string {
	if len(trace.Sheets) == 0 {
		return "none"
	}
	ids := make([]string, len(trace.Sheets))
	for i, sheet := range trace.Sheets {
		ids[i] = sheet.ID
	}
	return strings.Join(ids, ", ")
}

func (o *sheetOptions) print(ctx context.Context, out *printer, trace *model.Trace, r model.Range) error {
	at := slices.IndexFunc(trace.Sheets, func(sheet model.Sheet) bool { return sheet.ID == o.id })
	if at < 0 {
		return fmt.Errorf("no table %q: %s has %s", o.id, trace.Name, sheetIDs(trace))
	}
	sheet := trace.Sheets[at]
	title := analysis.SheetTitle(sheet) + " in " + trace.Name
	if sheet.Table != nil {
		rows, err := sheet.Table(ctx, r)
		if err != nil {
			return err
		}
		return o.printTable(ctx, out, title, rows)
	}
	sections, err := sheet.Facts(ctx, r)
	if err != nil {
		return err
	}
	if *o == (sheetOptions{id: o.id}) {
		out.sections(sections)
		return nil
	}
	return o.printTable(ctx, out, title, factTable(sections))
}

func (o *sheetOptions) printTable(ctx context.Context, out *printer, title string, rows *model.Table) error {
	order, err := o.order(rows)
	if err == nil {
		rows, err = table.Arrange(ctx, rows, o.filter, order)
	}
	if err != nil {
		return err
	}
	shown := *rows
	if o.limit > 0 {
		shown.Len = min(shown.Len, int(o.limit))
	}
	if o.csv {
		return table.WriteCSV(out.out, &shown, ',')
	}
	out.heading(title)
	out.table(indent, rows, shown.Len)
	return nil
}

func (o *sheetOptions) order(rows *model.Table) (table.Order, error) {
	if o.sort == "" {
		return table.Order{}, nil
	}
	name, descending := strings.CutPrefix(o.sort, "-")
	var titles []string
	for column, heading := range rows.Headings {
		if strings.EqualFold(heading.Title, name) {
			return table.Order{Sorted: true, Column: column, Descending: descending}, nil
		}
		titles = append(titles, heading.Title)
	}
	return table.Order{}, fmt.Errorf("no column %q to sort by: the table has %s", name, strings.Join(titles, ", "))
}

// factTable turns a page of facts into rows, each with its exact number and the way that it reads.
func factTable(sections []model.Section) *model.Table {
	var rows []model.Row
	for _, section := range sections {
		for _, fact := range section.Facts {
			var number model.Value
			if fact.Value.Unit != model.UnitText {
				number = model.UnitNumber.Of(fact.Value.Number)
			}
			cells := []model.Value{model.Text(section.Title), model.Text(fact.Name), number, model.Text(fact.Value.String())}
			rows = append(rows, model.Row{Cells: cells})
		}
		for _, line := range section.Lines {
			rows = append(rows, model.Row{Cells: []model.Value{model.Text(section.Title), {}, {}, model.Text(line)}})
		}
	}
	headings := []model.Heading{{Title: "Section"}, {Title: "Name"}, {Title: "Number", Unit: model.UnitNumber}, {Title: "Value"}}
	return model.NewTable(headings, rows)
}
