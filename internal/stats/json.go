package stats

import (
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fermata/model"
	"fermata/model/analysis"
)

// WriteJSON writes a value on one line, just as encoding/json would, but without holding all the text in memory.
func WriteJSON[T any](w io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsonv1.DefaultOptionsV1()), value)
}

// spanTotals is an object with a member for each name, of which there may be millions.
type spanTotals analysis.NamedTotals

func (totals spanTotals) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	var name string
	var total model.SpanTotal // one for all, since it escapes to the heap
	for name, total = range totals {
		if err := out.WriteToken(jsontext.String(name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(out, &total); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndObject)
}

// ReadSaved reads the output of stats --json, and gives nothing for any other file.
func ReadSaved(path string) []*Brief {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	const largest = 1 << 30 // a million names of spans take 60 MB, which are skipped and not kept
	text := transform.NewReader(io.LimitReader(file, largest), unicode.BOMOverride(transform.Nop))
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var records []*Brief
	for {
		var saved Brief
		if json.UnmarshalDecode(decoder, &saved) != nil || saved.Format == "" {
			return records
		}
		records = append(records, &saved)
	}
}
