package table

import (
	"slices"
	"strings"
	"testing"

	"fermata/model"
)

func sample() *model.Table {
	row := func(name string, length model.Value, at model.Time) model.Row {
		return model.Row{Cells: []model.Value{model.Text(name), length}, Place: model.Range{From: at, To: at + 1}}
	}
	return model.NewTable([]model.Heading{{Title: "Name"}, {Title: "Length", Unit: model.UnitDuration}}, []model.Row{
		row("beta", model.Duration(900), 0), row("Alpha", model.Duration(model.Second), 1),
		row(" =1+1", model.Value{}, 2), row("ALP\x1b", model.Duration(900), 3),
	})
}

func TestArrange(t *testing.T) {
	for _, c := range []struct {
		filter string
		order  Order
		want   []model.Time
	}{
		{"", Order{}, []model.Time{0, 1, 2, 3}},
		{"", Order{true, 0, false}, []model.Time{2, 3, 1, 0}},
		{"", Order{true, 1, true}, []model.Time{1, 0, 3, 2}},
		{"alp", Order{true, 1, false}, []model.Time{3, 1}},
		{"zeta", Order{}, nil},
	} {
		arranged, err := Arrange(t.Context(), sample(), c.filter, c.order)
		if err != nil {
			t.Fatal(err)
		}
		var got []model.Time
		for row := range arranged.Len {
			got = append(got, arranged.Place(row).From)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q %+v gives rows %v, want %v", c.filter, c.order, got, c.want)
		}
	}
}

func TestTopKeepsTheEarlierOfEqualRows(t *testing.T) {
	if top := Top(sample(), 1, 2); top.Len != 2 || top.Place(0).From != 1 || top.Place(1).From != 0 {
		t.Errorf("got %d rows, from %v; want two, from 1 and then 0", top.Len, top.Place(0))
	}
}

func TestCSVHasExactNumbersAndInertText(t *testing.T) {
	var text strings.Builder
	const want = "Name,Length (ns)\nbeta,900\nAlpha,1000000000\n' =1+1,\nALP\\x1b,900\n"
	if err := WriteCSV(&text, sample(), ','); err != nil || text.String() != want {
		t.Errorf("got %q, %v; want %q", text.String(), err, want)
	}
}
