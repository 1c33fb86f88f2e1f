package model

import "math"

const (
	fanBits       = 4
	fanOut        = 1 << fanBits
	pyramidLevels = 6
)

// Number is what a Pyramid can order.
type Number interface{ ~int64 | ~float64 }

// Extremes is the least and the greatest of some values. Known is false when there were none.
type Extremes[T Number] struct {
	Min, Max T
	Known    bool
}

// Add widens e to hold v. NaN stands for "no value" and is passed over.
func (e *Extremes[T]) Add(v T) {
	switch {
	case v != v: //nolint:staticcheck // the test for NaN that works for any Number
	case !e.Known:
		*e = Extremes[T]{v, v, true}
	case v < e.Min:
		e.Min = v
	case v > e.Max:
		e.Max = v
	}
}

func (e *Extremes[T]) join(other Extremes[T]) {
	if other.Known {
		e.Add(other.Min)
		e.Add(other.Max)
	}
}

func (e *Extremes[T]) holds(other Extremes[T]) bool {
	return e.Known && e.Min <= other.Min && other.Max <= e.Max
}

// Pyramid is a column that finds the extremes of any stretch in logarithmic time.
//
// Maxima cannot be subtracted as sums can, so each level keeps the extremes of every complete run of 16 entries in
// the level below. A query scans the ragged ends at each level and climbs. The levels cost a fifth of the values.
type Pyramid[T Number] struct {
	values Column[T]
	levels [pyramidLevels]Column[Extremes[T]]
}

// Len returns the number of values.
func (p *Pyramid[T]) Len() int { return p.values.length }

// At returns value i.
func (p *Pyramid[T]) At(i int) T { return p.values.At(i) }

// Append adds a value.
func (p *Pyramid[T]) Append(v T) {
	p.values.Append(v)
	for level, n := 0, p.values.length; level < pyramidLevels && n%fanOut == 0; level, n = level+1, n/fanOut {
		var e Extremes[T]
		p.scan(&e, level, n-fanOut, n)
		p.levels[level].Append(e)
	}
}

// scan adds entries i up to j of a level to e. Level 0 is the values.
func (p *Pyramid[T]) scan(e *Extremes[T], level, i, j int) {
	for i < j {
		if level == 0 {
			values := p.values.Stretch(i, j)
			for _, v := range values {
				e.Add(v)
			}
			i += len(values)
			continue
		}
		entries := p.levels[level-1].Stretch(i, j)
		for _, entry := range entries {
			e.join(entry)
		}
		i += len(entries)
	}
}

// Extremes covers the values from i up to j.
func (p *Pyramid[T]) Extremes(i, j int) Extremes[T] {
	var e Extremes[T]
	p.widen(&e, 0, i, j)
	return e
}

// widen is scan for many entries. It climbs first, and leaves out a ragged end if e holds the entry above it.
func (p *Pyramid[T]) widen(e *Extremes[T], level, i, j int) {
	if level == pyramidLevels || j-i < 2*fanOut {
		p.scan(e, level, i, j)
		return
	}
	up, down, above := (i+fanOut-1)>>fanBits, j>>fanBits, &p.levels[level]
	p.widen(e, level+1, up, down)
	if i < up<<fanBits && !e.holds(above.At(up-1)) {
		p.scan(e, level, i, up<<fanBits)
	}
	if down == above.length || !e.holds(above.At(down)) {
		p.scan(e, level, down<<fanBits, j)
	}
}

// Greatest returns the first index from i up to j with the greatest value, or -1. It is for times, which have no gaps.
func (p *Pyramid[T]) Greatest(i, j int) int {
	if i >= j {
		return -1
	}
	best := p.greatest(0, i, j)
	for best.level > 0 {
		best = p.greatestOf(best.level-1, best.index*fanOut, (best.index+1)*fanOut)
	}
	return best.index
}

// pyramidEntry is an entry of a level, with its greatest value.
type pyramidEntry[T Number] struct {
	level, index int
	value        T
}

// greatest climbs first. The ragged ends seldom need a scan then, since the entries above them are seldom greater.
func (p *Pyramid[T]) greatest(level, i, j int) pyramidEntry[T] {
	if level == pyramidLevels || j-i < 2*fanOut {
		return p.greatestOf(level, i, j)
	}
	up, down, above := (i+fanOut-1)>>fanBits, j>>fanBits, &p.levels[level]
	best := p.greatest(level+1, up, down)
	if i < up<<fanBits && above.At(up-1).Max >= best.value {
		if left := p.greatestOf(level, i, up<<fanBits); left.value >= best.value {
			best = left
		}
	}
	if j > down<<fanBits && (down == above.length || above.At(down).Max > best.value) {
		if right := p.greatestOf(level, down<<fanBits, j); right.value > best.value {
			best = right
		}
	}
	return best
}

// greatestOf scans some entries of a level, of which there is at least one.
func (p *Pyramid[T]) greatestOf(level, i, j int) pyramidEntry[T] {
	index, best := i, T(math.MinInt64)
	for i < j && level == 0 {
		values := p.values.Stretch(i, j)
		for k, value := range values {
			if value > best {
				index, best = i+k, value
			}
		}
		i += len(values)
	}
	for i < j {
		entries := p.levels[level-1].Stretch(i, j)
		for k := range entries {
			if entries[k].Max > best {
				index, best = i+k, entries[k].Max
			}
		}
		i += len(entries)
	}
	return pyramidEntry[T]{level, index, best}
}

// Next returns the first index from i up to j whose value is at least floor, or j.
func (p *Pyramid[T]) Next(i, j int, floor T) int {
	for i < j {
		if p.values.At(i) >= floor {
			return i
		}
		skip := 1
		for level := range pyramidLevels {
			shift := fanBits * (level + 1)
			if i&(1<<shift-1) != 0 || i>>shift >= p.levels[level].length {
				break
			}
			if e := p.levels[level].At(i >> shift); e.Known && e.Max >= floor {
				break
			}
			skip = 1 << shift
		}
		i += skip
	}
	return j
}
