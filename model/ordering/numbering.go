package ordering

import "math/bits"

// Numbering gives each distinct thing a number, counting from zero. The caller keeps the things, so it takes a
// quarter of the room of a map, holds no pointers, and grows without hashing anything again. The zero value is empty.
type Numbering struct {
	slots   []numbered // open addressing
	count   int32
	fetched uint32 // keeps the loads of Prefetch from being optimised away
}

type numbered struct {
	hash uint32
	next int32 // the number plus one; zero in an empty slot
}

// Reserve makes room for so many things in all.
func (n *Numbering) Reserve(count int) {
	if count < len(n.slots)*3/4 {
		return
	}
	old := n.slots
	n.slots = make([]numbered, 1<<bits.Len(uint(count*4/3+2)))
	clear(n.slots) // a fresh page that is read before it is written faults twice
	for _, slot := range old {
		if slot.next != 0 {
			*n.find(slot.hash, func(int32) bool { return false }) = slot
		}
	}
}

// Prefetch brings a hash's slot into the cache. Many calls in a row wait for memory side by side, and lookups do not.
func (n *Numbering) Prefetch(hash uint64) {
	if len(n.slots) > 0 {
		n.fetched += n.slots[uint32(hash)&uint32(len(n.slots)-1)].hash
	}
}

// Number returns the number of the thing that has a hash and passes a test, or else the next number.
func (n *Numbering) Number(hash uint64, is func(number int32) bool) (number int32, isNew bool) {
	n.Reserve(int(n.count))
	slot := n.find(uint32(hash), is)
	isNew = slot.next == 0
	if isNew {
		n.count++
		*slot = numbered{uint32(hash), n.count}
	}
	return slot.next - 1, isNew
}

func (n *Numbering) find(hash uint32, is func(number int32) bool) *numbered {
	for at := hash; ; at++ {
		slot := &n.slots[at&uint32(len(n.slots)-1)]
		if slot.next == 0 || slot.hash == hash && is(slot.next-1) {
			return slot
		}
	}
}
