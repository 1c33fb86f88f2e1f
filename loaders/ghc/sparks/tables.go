package sparks

import (
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

// Sparks is what a log tells of sparks.
type Sparks struct {
	Processes []Process
	// Runs has an interval for each spark that ran. It is nil unless the log has every spark event.
	Runs *model.Lazy[*model.Intervals]
}

func (s *Sparks) caps() (caps []Capability) {
	for _, p := range s.Processes {
		caps = append(caps, p.Caps...)
	}
	return caps
}

// Counted reports whether any capability's counters ever changed.
func (s *Sparks) Counted() bool {
	return slices.ContainsFunc(s.caps(), func(c Capability) bool { return c.History.samples.Len() > 0 })
}

// Sheets returns the tables that the log has data for.
func (s *Sparks) Sheets() (sheets []model.Sheet) {
	if s.Counted() {
		sheets = append(sheets,
			model.Sheet{ID: "sparks", Tab: "sparks", Title: "By capability", Table: s.sparkTable},
			model.Sheet{ID: "sparks-by-phase", Tab: "sparks", Title: "By phase (estimated)", Table: s.sparkPhaseTable})
	}
	if s.Runs != nil {
		sheets = append(sheets, model.Sheet{ID: "spark-sizes", Tab: "sparks", Title: "Sizes", Table: s.sparkSizeTable})
	}
	return sheets
}

func (s *Sparks) sparkTable(_ context.Context, r model.Range) (*model.Table, error) {
	rows := make([]model.Row, 1)
	var sum Counts
	for _, p := range s.Processes {
		for _, c := range p.Caps {
			counts := c.History.In(p.Counted(r))
			sum.Add(counts)
			rows = append(rows, model.Row{Cells: counts.cells(model.Text(c.Title))})
		}
	}
	rows[0].Cells = sum.cells(model.Text("All"))
	return model.NewTable(headings(model.Heading{Title: "Capability"}), rows), nil
}

func (s *Sparks) sparkPhaseTable(ctx context.Context, r model.Range) (*model.Table, error) {
	var rows []model.Row
	for _, p := range s.Processes {
		phases, err := p.Phases(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, phase := range phases {
			cells := phase.cells(model.Text(phase.Name), model.Share(phase.Wasted(), phase.Wasted()+phase.Converted))
			rows = append(rows, model.Row{Cells: cells, Place: phase.Worst})
		}
	}
	columns := headings(model.Heading{Title: "Phase"}, model.Heading{Title: "Wasted", Unit: model.UnitShare})
	return model.NewTable(columns, rows), nil
}

func (s *Sparks) sparkRunTracks(ctx context.Context, _ string) ([]model.Track, error) {
	const rows = 8
	runs, err := s.Runs.Get(ctx)
	if err != nil {
		return nil, err
	}
	return []model.Track{{ID: "spark-runs", Title: "Spark runs", Shape: model.Bars{Rows: runs.Rows(rows)}}}, nil
}

// sparkSizeTable is a histogram with a row for each power of ten.
func (s *Sparks) sparkSizeTable(ctx context.Context, r model.Range) (*model.Table, error) {
	runs, err := s.Runs.Get(ctx)
	if err != nil {
		return nil, err
	}
	var rows []model.Row
	all := runs.Sum(runs.Starting(r))
	for from, to := model.Time(0), 100*model.Time(1); from < model.Hour; from, to = to, to*10 {
		var count int
		var total model.Time
		var example model.Range
		for _, spark := range runs.In(r) {
			if (model.Range{From: from, To: to}).Contains(spark.Length()) {
				count++
				total += spark.Length()
				example = spark.Range
			}
		}
		if count > 0 {
			rows = append(rows, model.Row{Place: example, Cells: []model.Value{
				model.Text(fmt.Sprintf("%s to %s", from, to)), model.Count(count), model.Duration(total), model.Share(total, all),
			}})
		}
	}
	return model.NewTable([]model.Heading{
		{Title: "Size"}, {Title: "Sparks", Unit: model.UnitCount},
		{Title: "Time", Unit: model.UnitDuration}, {Title: "Share of time", Unit: model.UnitShare},
	}, rows), nil
}
