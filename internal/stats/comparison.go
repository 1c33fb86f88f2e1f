package stats

import (
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"fermata/model"
	"fermata/model/compare"
)

// Comparison is compare --json: each side as stats --json gives it, and the tables by ID.
type Comparison struct {
	Before  *Record               `json:"before"`
	After   *Record               `json:"after"`
	Changes map[string]changeRows `json:"changes"`
}

// NewComparison reads no row of the tables until it is written.
func NewComparison(sides [2]*Record, tables []compare.Comparison) Comparison {
	changes := map[string]changeRows{}
	for _, table := range tables {
		changes[table.ID] = changeRows(table)
	}
	return Comparison{sides[0], sides[1], changes}
}

// changeRows is an array with an object for each row. Blank cells are left out.
type changeRows compare.Comparison

func (c changeRows) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	object := map[string]cell{}
	for row := range c.Table.Len {
		clear(object)
		for column, key := range c.Keys {
			if value := c.Table.Cell(row, column); value != (model.Value{}) {
				object[key] = cell(value)
			}
		}
		if err := json.MarshalEncode(out, object); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}

// cell is a string, or an exact number.
type cell model.Value

func (c cell) MarshalJSONTo(out *jsontext.Encoder) error {
	switch {
	case c.Unit == model.UnitText:
		return out.WriteToken(jsontext.String(c.Text))
	case math.IsInf(c.Number, 0):
		return out.WriteToken(jsontext.Null)
	}
	return out.WriteToken(jsontext.Float(c.Number))
}
