package model

import (
	"slices"
	"time"
)

// In returns the trace with its wall clock in a zone, in which times are then printed and read. Nil changes nothing.
func (t *Trace) In(zone *time.Location) *Trace {
	if zone == nil {
		return t
	}
	moved := *t
	moved.Runs = slices.Clone(t.Runs)
	for i := range moved.Runs {
		moved.Runs[i].Wall = moved.Runs[i].Wall.In(zone)
	}
	return &moved
}
