package gotrace

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// timing is something that a goroutine took time over: a span, an assist or a wait for a P.
type timing struct {
	model.Range
	key    uint32 // its name or its stack
	thread model.ThreadID
}

const timingsInBlock = 4 * model.PackedBlock

// timings keeps millions of them in about six bytes each, in the order of their ends. A copy is a snapshot.
//
// Every block has its totals by key, so that a query reads only the blocks that an end of its range cuts.
type timings struct {
	ends, lengths, keys, threads model.Packed
	blocks                       model.Column[timingBlock]
}

type timingBlock struct {
	starts model.Range // holds the start of each member
	totals []keyTotal
}

type keyTotal struct {
	key uint32
	model.SpanTotal
}

func (t *timings) len() int { return t.ends.Len() }

func (t *timings) at(i int) timing {
	end := model.Time(t.ends.At(i))
	whole := model.Range{From: end - model.Time(t.lengths.At(i)), To: end}
	return timing{whole, uint32(t.keys.At(i)), model.ThreadID(t.threads.At(i))}
}

func (t *timings) append(item timing) {
	t.ends.Append(int64(item.To))
	t.lengths.Append(int64(item.Length()))
	t.keys.Append(int64(item.key))
	t.threads.Append(int64(item.thread))
	if t.len()%timingsInBlock == 0 {
		t.closeBlock()
	}
}

func (t *timings) closeBlock() {
	block := timingBlock{starts: model.Range{From: model.Forever}}
	for i := t.len() - timingsInBlock; i < t.len(); i++ {
		item := t.at(i)
		block.starts = model.Range{From: min(block.starts.From, item.From), To: max(block.starts.To, item.From+1)}
		place := slices.IndexFunc(block.totals, func(total keyTotal) bool { return total.key == item.key })
		if place < 0 {
			place = len(block.totals)
			block.totals = append(block.totals, keyTotal{key: item.key})
		}
		block.totals[place].Add(item.total())
	}
	t.blocks.Append(block)
}

func (t timing) total() model.SpanTotal {
	return model.SpanTotal{Count: 1, Total: t.Length(), Max: t.Length()}
}

// each visits those that start in r. It passes over a whole block if summed, which may be nil, accepts that.
func (t *timings) each(r model.Range, visit func(timing), summed func(timingBlock) bool) {
	scan := func(i, j int) {
		for ; i < j; i++ {
			if item := t.at(i); r.Contains(item.From) {
				visit(item)
			}
		}
	}
	for i, block := range t.blocks.Between(0, t.blocks.Len()) {
		if block.starts.Clip(r).Length() > 0 && (summed == nil || !summed(block)) {
			scan(i*timingsInBlock, (i+1)*timingsInBlock)
		}
	}
	scan(t.blocks.Len()*timingsInBlock, t.len())
}

type keyTotals map[uint32]model.SpanTotal

func (k keyTotals) add(key uint32, more model.SpanTotal) {
	more.Add(k[key])
	k[key] = more
}

// totals sums those that start in r by key.
func (t *timings) totals(r model.Range) keyTotals {
	totals := keyTotals{}
	t.each(r, func(item timing) { totals.add(item.key, item.total()) }, func(block timingBlock) bool {
		if block.starts.Clip(r) != block.starts {
			return false
		}
		for _, total := range block.totals {
			totals.add(total.key, total.SpanTotal)
		}
		return true
	})
	return totals
}

func (t *timings) sum(r model.Range) (sum model.SpanTotal) {
	for _, total := range t.totals(r) {
		sum.Add(total)
	}
	return sum
}

// inOrder visits them all in the order of their starts. Only those that a later block may still precede are held.
func (t *timings) inOrder(ctx context.Context, visit func(timing)) error {
	blocks := t.blocks.Len() + 1 // with the open one
	// earliest[i] is the first start in block i or after it.
	earliest := slices.Repeat([]model.Time{model.Forever}, blocks+1)
	for i := (blocks - 1) * timingsInBlock; i < t.len(); i++ {
		earliest[blocks-1] = min(earliest[blocks-1], t.at(i).From)
	}
	for i := blocks - 2; i >= 0; i-- {
		earliest[i] = min(t.blocks.At(i).starts.From, earliest[i+1])
	}
	var held []timing
	for block := range blocks {
		for i := block * timingsInBlock; i < min((block+1)*timingsInBlock, t.len()); i++ {
			held = append(held, t.at(i))
		}
		if earliest[block+1] == earliest[block] && block < blocks-1 {
			continue
		}
		slices.SortFunc(held, func(a, b timing) int { return cmp.Compare(a.From, b.From) })
		ready := 0
		for ; ready < len(held) && held[ready].From < earliest[block+1]; ready++ {
			visit(held[ready])
		}
		held = slices.Delete(held, 0, ready)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
