package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

var pinnedSize = model.Threshold{Name: "pinned_memory_mib", Default: 16}

// What a block that is held by one or two small pinned objects brings with it, in bytes: the ByteString that points into
// it and its place in some container, and hardly any slop. A large buffer has one such handle for many blocks, or else
// leaves much of its last block empty.
const (
	leastHandle = 48
	mostHandle  = 260
	mostSlop    = 600
)

// Blocks that were left a quarter empty are wasted whatever they hold. A buffer of just over one block leaves more
// than half a block empty, and a larger one has no whole handle for each block.
const (
	wastefulSlop = blockSize / 4
	wholeHandle  = 96
)

// unmoved is the live data that was not copied. The runtime counts a pinned block whole, however little of it is alive.
func (m major) unmoved() float64 { return max(m.live-float64(m.Copied), 0) }

// findPinnedMemory compares two major collections, so that whatever else is alive does not count.
func findPinnedMemory(ctx context.Context, s scope) (*model.Finding, error) {
	f := s.facts()
	if len(f.majors) == 0 {
		return nil, nil
	}
	peak := slices.MaxFunc(f.majors, func(a, b major) int { return cmp.Compare(a.unmoved(), b.unmoved()) })
	if peak.unmoved() < max(s.Limits.Of(pinnedSize)*mebibyte, peak.live/2) || !f.copiesAll(peak.live) {
		return nil, nil
	}
	earlier := f.majors
	if s.Range.From > s.Process.Recorded.From {
		earlier = s.factsOf(model.Range{From: s.Process.Recorded.From, To: peak.From}).majors
	}
	var base major
	for _, m := range earlier {
		if m.From < peak.From && m.unmoved() <= 0.6*peak.unmoved() {
			base = m
		}
	}
	blocks := (peak.unmoved() - base.unmoved()) / blockSize
	handle := (float64(peak.Copied) - float64(base.Copied)) / blocks
	slop := (float64(peak.Slop) - float64(base.Slop)) / blocks
	isWasteful := slop >= wastefulSlop && slop <= blockSize/2 && handle >= wholeHandle
	if handle < leastHandle || handle > mostHandle || slop > mostSlop && !isWasteful {
		return nil, nil
	}
	band, err := s.growingBand(ctx, model.Range{From: base.From, To: peak.To + 1}, base.live)
	if band.Name == "STACK" {
		return nil, err // its chunks are not copied either
	}
	_, track := s.ghc.LiveData()
	return &model.Finding{
		ID: "pinned-memory", Severity: model.Warning, Evidence: peak.Range, Track: track, Cost: f.old.Total,
		Culprit: "small pinned objects, such as ByteStrings", Explains: []string{"heap-growth", "gc-overhead", "gc-imbalance"},
		Caused: s.stopsFor(CauseUnknown, CauseNursery, CauseCensus),
		Headline: fmt.Sprintf("Pinned blocks hold %s of the %s alive, with only about %.0f bytes of other data for each",
			model.Bytes(peak.unmoved()), model.Bytes(peak.live), handle),
		Detail: fmt.Sprintf("That is one or two small ByteStrings for each of %s blocks. A pinned object cannot move, so it "+
			"keeps its whole block of 4 KiB alive, and the runtime counts all of it as live data. Keep what lasts as "+
			"ShortByteString or Text, or copy it together into one buffer. The log does not show how full a block is: "+
			"a few larger strings to a block can look the same, and waste little.", model.Count(int(peak.unmoved()/blockSize))),
	}, err
}
