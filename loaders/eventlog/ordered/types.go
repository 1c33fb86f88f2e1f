package ordered

import (
	"math"

	"fermata/loaders/eventlog"
)

// Types is a set of types of event. It cannot tell apart those above 254, of which none is known.
type Types [4]uint64

// TypesOf makes a set.
func TypesOf(ids ...eventlog.ID) (types Types) {
	for _, id := range ids {
		types.Add(id)
	}
	return types
}

// AllTypes is the set that has everything.
func AllTypes() Types { return Types{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64} }

// Add puts a type in the set.
func (t *Types) Add(id eventlog.ID) { t[min(id, 255)/64] |= 1 << (min(id, 255) % 64) }

// Has reports whether a type is in the set.
func (t *Types) Has(id eventlog.ID) bool { return t[min(id, 255)/64]&(1<<(min(id, 255)%64)) != 0 }

// Without returns the set less one type.
func (t Types) Without(id eventlog.ID) Types {
	t[min(id, 255)/64] &^= 1 << (min(id, 255) % 64)
	return t
}

// Union returns the types that are in either set.
func (t Types) Union(other Types) Types {
	return Types{t[0] | other[0], t[1] | other[1], t[2] | other[2], t[3] | other[3]}
}

// Meets reports whether two sets have a type in common.
func (t Types) Meets(other Types) bool {
	return t[0]&other[0]|t[1]&other[1]|t[2]&other[2]|t[3]&other[3] != 0
}

// typesIn makes a set from flags, which are quicker to set for every event.
func typesIn(seen *[256]bool) (types Types) {
	for id, isSeen := range seen {
		if isSeen {
			types.Add(eventlog.ID(id))
		}
	}
	return types
}
