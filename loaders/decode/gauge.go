package decode

import (
	"math"

	"fermata/model"
)

// Gauge is a series whose samples may come by the million, in a few bytes each. A copy is a snapshot.
type Gauge struct {
	times, values model.Packed
	digest        model.Digest
	latest        model.Time
}

// Time implements model.Samples.
func (g *Gauge) Time(i int) model.Time { return model.Time(g.times.At(i)) }

// Value implements model.Samples.
func (g *Gauge) Value(i int) float64 { return math.Float64frombits(uint64(g.values.At(i))) }

// Series returns a snapshot.
func (g *Gauge) Series(linear bool) *model.Series { return g.digest.Series(new(*g), linear) }

// Append turns an infinity, which no axis can hold, into a gap. A sample stamped before the last is moved up to it.
func (g *Gauge) Append(at model.Time, value float64) {
	if math.IsInf(value, 0) {
		value = math.NaN()
	}
	g.latest = max(g.latest, at)
	g.times.Append(int64(g.latest))
	g.values.Append(int64(math.Float64bits(value)))
	g.digest.Append(g.latest, value)
}
