package model

import (
	"math"
	"sort"
)

// Samples is the samples of a series, in order of time, in whatever form a loader keeps them.
type Samples interface {
	Time(i int) Time
	Value(i int) float64
}

const digestGroup = 32

// Digest indexes samples that are kept elsewhere, in under a byte each. Of every 32 it has the last time and the
// extremes, so that a query reads samples only at its ragged ends. A copy is a snapshot.
type Digest struct {
	lasts    Column[Time]
	extremes Pyramid[float64] // the least and then the greatest of each group
	open     Extremes[float64]
	length   int
}

// Len returns the number of samples.
func (d *Digest) Len() int { return d.length }

// Append takes note of the next sample.
func (d *Digest) Append(t Time, value float64) {
	d.open.Add(value)
	d.length++
	if d.length%digestGroup != 0 {
		return
	}
	if !d.open.Known {
		d.open.Min, d.open.Max = math.NaN(), math.NaN()
	}
	d.lasts.Append(t)
	d.extremes.Append(d.open.Min)
	d.extremes.Append(d.open.Max)
	d.open = Extremes[float64]{}
}

// Series returns a snapshot that reads the samples as it needs them. It cannot be appended to.
func (d *Digest) Series(samples Samples, linear bool) *Series {
	return &Series{Linear: linear, digested: &digested{*d, samples}}
}

type digested struct {
	Digest
	Samples
}

func (d *digested) search(from int, t Time) int {
	return d.searchGroup(max(from, Gallop(&d.lasts, from/digestGroup, t)*digestGroup), t)
}

func (d *digested) searchEach(targets []Time, found []int) {
	SearchEach(&d.lasts, targets, found)
	from := 0
	for i, t := range targets {
		from = d.searchGroup(max(from, found[i]*digestGroup), t)
		found[i] = from
	}
}

// searchGroup looks from a sample to the end of its group. In a close view, most answers are that sample.
func (d *digested) searchGroup(from int, t Time) int {
	end := min(from-from%digestGroup+digestGroup, d.length)
	if from == end || d.Time(from) >= t {
		return from
	}
	return from + sort.Search(end-from, func(i int) bool { return d.Time(from+i) >= t })
}

func (d *digested) between(i, j int) (e Extremes[float64]) {
	up, down := (i+digestGroup-1)/digestGroup, j/digestGroup
	if up > down {
		d.widen(&e, i, j)
		return e
	}
	e = d.extremes.Extremes(2*up, 2*down)
	d.widen(&e, i, up*digestGroup)
	d.widen(&e, down*digestGroup, j)
	return e
}

// widen adds some samples of one group to e, unless e already holds the whole group's extremes.
func (d *digested) widen(e *Extremes[float64], i, j int) {
	least := 2 * (i / digestGroup)
	if e.Known && least < d.extremes.Len() && d.extremes.At(least) >= e.Min && d.extremes.At(least+1) <= e.Max {
		return
	}
	for ; i < j; i++ {
		e.Add(d.Value(i))
	}
}
