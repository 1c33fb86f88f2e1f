package model

import "strconv"

// Target is what a thread waited on, or what a sample found: a lock, a peer, a file, or a class of objects.
type Target struct {
	Name    string // "Shop$Ledger", "db.internal:5432", "byte[]"
	Address uint64 // tells locks of one class apart, though a collection may move one; zero if it is not known
}

// TargetID is an index into a list of targets. Zero is none.
type TargetID uint32

func (t Target) String() string {
	if t.Address == 0 {
		return t.Name
	}
	return t.Name + " at 0x" + strconv.FormatUint(t.Address, 16)
}
