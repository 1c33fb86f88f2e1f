package bands

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"fermata/model"
)

// Grouping is a way to gather the bands of a heap profile.
type Grouping uint8

// The groupings.
const (
	ByBand Grouping = iota // each is alone
	ByModule
	ByType
	BySource
	groupings
)

// Groupings lists them all.
func Groupings() []Grouping { return []Grouping{ByBand, ByModule, ByType, BySource} }

// String is what --set takes.
func (g Grouping) String() string { return [...]string{"band", "module", "type", "source"}[g] }

// of is empty if the band does not tell its group.
func (g Grouping) of(band HeapBand) string {
	return [...]string{band.Name, band.Module, band.Type, band.Place}[g]
}

// ErrUngrouped means that no band of a profile tells its group.
var ErrUngrouped = errors.New("this heap profile cannot be grouped")

// Grouped returns a heap profile with a band for each group. The first call for a grouping reads all of it.
// If it lacks the data, the error says how to record it.
func Grouped(ctx context.Context, profile *model.Lazy[*HeapProfile], by Grouping) (*HeapProfile, error) {
	h, err := profile.Get(ctx)
	if err != nil || by == ByBand {
		return h, err
	}
	return h.grouped[by].Get(ctx)
}

func (h *HeapProfile) group(ctx context.Context, by Grouping) (*HeapProfile, error) {
	grouped := &HeapProfile{Breakdown: "by " + by.String(), Times: h.Times, Totals: h.Totals}
	members := map[string][]int{}
	var names []string
	for i, band := range h.Bands {
		name := by.of(band)
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], i)
	}
	if len(names) == 1 && names[0] == "" {
		return nil, fmt.Errorf("%w by %s. %s", ErrUngrouped, by, h.advice[by])
	}
	sums := make([]float64, len(h.Times))
	for _, name := range names {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		grouped.Bands = append(grouped.Bands, HeapBand{Name: cmp.Or(name, "(no "+by.String()+")")})
		grouped.Sizes = append(grouped.Sizes, h.merge(members[name], sums))
	}
	grouped.Bands = distinctBands(grouped.Bands)
	return grouped, nil
}

// merge adds some bands up. It works in sums, which has a zero for each census before and afterwards.
func (h *HeapProfile) merge(bands []int, sums []float64) (merged BandSizes) {
	if len(bands) == 1 {
		return h.Sizes[bands[0]]
	}
	first, last := len(sums), -1
	for _, band := range bands {
		sizes := &h.Sizes[band]
		if len(sizes.censuses) > 0 {
			first, last = min(first, int(sizes.censuses[0])), max(last, int(sizes.censuses[len(sizes.censuses)-1]))
			sizes.AddTo(sums, 0)
		}
	}
	for census := first; census <= last; census++ {
		if sums[census] > 0 {
			merged.add(census, uint64(sums[census]))
		}
		sums[census] = 0
	}
	return merged
}
