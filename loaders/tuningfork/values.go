package tuningfork

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fermata/loaders/decode"
	"fermata/model"
)

const shownValues = 6

// value is the samples of one "Point" event type.
type value struct {
	decode.Gauge
	feedlet int32 // of the first sample
}

// values is a sink.
type values struct {
	byType map[int32]*value
	shared bool // some value comes from more than one feedlet
}

func (v *values) take(f *feed, kind *eventType, e *cursor) {
	samples := v.byType[kind.index]
	if samples == nil {
		samples = &value{feedlet: e.feedlet}
		v.byType[kind.index] = samples
	}
	v.shared = v.shared || samples.feedlet != e.feedlet
	samples.Append(e.time, f.number(kind, e.data(), kind.numbers()-1))
}

func (v *values) orderMatters() bool { return v.shared }

// namedSeries is a value, or a numeric attribute of some other event type.
type namedSeries struct {
	name   string
	series *model.Series
}

func (f *feed) readValues(ctx context.Context) (all []namedSeries, err error) {
	err = f.values.use(ctx, f, func(v *values) {
		for _, kind := range f.types.list {
			if samples := v.byType[kind.index]; samples != nil {
				all = append(all, namedSeries{kind.subject, samples.Series(true)})
			}
		}
	})
	return all, err
}

// readAttribute returns nil if no numeric attribute has the name.
func (f *feed) readAttribute(ctx context.Context, name string) (*model.Series, error) {
	for _, kind := range f.types.list {
		attribute, ofKind := strings.CutPrefix(name, kind.name+".")
		for i := range kind.numbers() {
			if !ofKind || kind.attributes[i].name != attribute {
				continue
			}
			var samples decode.Gauge
			err := f.merge(ctx, f.cursors(0, kind.class), kind.class, func(other *eventType, e *cursor) {
				if other == kind {
					samples.Append(e.time, f.number(kind, e.data(), i))
				}
			})
			return samples.Series(false), err
		}
	}
	return nil, nil
}

func valueID(name string) string { return "values:" + name }

// buildValues answers "values" with the first few, and "values:X" with the value or TYPE.ATTRIBUTE named X.
func (f *feed) buildValues(ctx context.Context, query string) ([]model.Track, error) {
	all, err := f.samples.Get(ctx)
	if err != nil {
		return nil, err
	}
	var tracks []model.Track
	for i, value := range all {
		if query == value.name || query == "" && i < shownValues {
			tracks = append(tracks, chart(value, model.Category(len(f.types.timers)+i)))
		}
	}
	isDeclared := func(kind *eventType) bool { return kind.role == rolePoint && kind.subject == query }
	if len(tracks) > 0 || query == "" || slices.ContainsFunc(f.types.list, isDeclared) {
		return tracks, nil
	}
	series, err := f.readAttribute(ctx, query)
	if series == nil {
		return nil, fmt.Errorf("no value or numeric attribute is named %q; an attribute is written TYPE.ATTRIBUTE", query)
	}
	return []model.Track{chart(namedSeries{query, series}, model.ToneLive)}, err
}

func chart(value namedSeries, tone model.Tone) model.Track {
	layer := model.Layer{Name: value.name, Tone: tone, Series: value.series}
	return model.Track{ID: valueID(value.name), Title: value.name, Shape: model.Chart{Unit: model.UnitNumber, Layers: []model.Layer{layer}}}
}
