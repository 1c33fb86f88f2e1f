package analysis

import "sort"

// Curve is the size of what a program keeps, against some measure of the work that it has done.
type Curve struct{ Work, Size []float64 }

// Add appends a sample, whose work is no less than the last one's.
func (c *Curve) Add(work, size float64) {
	c.Work = append(c.Work, work)
	c.Size = append(c.Size, size)
}

// At interpolates between the samples, and holds their ends.
func (c Curve) At(work float64) float64 {
	i := sort.SearchFloat64s(c.Work, work)
	if i == 0 || i == len(c.Work) {
		return c.Size[min(i, len(c.Work)-1)]
	}
	return c.Size[i-1] + (c.Size[i]-c.Size[i-1])*(work-c.Work[i-1])/(c.Work[i]-c.Work[i-1])
}

// Rate is the growth between two shares of the work, scaled to all of it.
func (c Curve) Rate(from, to float64) float64 {
	start, all := c.Work[0], c.Work[len(c.Work)-1]-c.Work[0]
	return (c.At(start+to*all) - c.At(start+from*all)) / (to - from)
}

// Pace is how fast it grew at the end, as a multiple of how fast it had been growing. The start is left out, since a
// program loads its data then. It needs two samples.
func (c Curve) Pace() float64 {
	last := len(c.Work) - 1
	end := min(max((c.Work[last-1]-c.Work[0])/max(c.Work[last]-c.Work[0], 1), 0.1), 0.8)
	return c.Rate(end, 1) / max(c.Rate(end/4, end), 1)
}
