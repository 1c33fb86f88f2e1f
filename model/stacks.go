package model

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
)

// Frame is a place in the program.
type Frame struct {
	Name, Module, Location string
	Standard               bool // part of the runtime or its standard library
}

// FullName tells frames of one name in different modules apart.
func (f Frame) FullName() string { return strings.TrimPrefix(f.Module+"."+f.Name, ".") }

// Place is the full name with the line, for a sentence: "Shop.book (line 12)".
func (f Frame) Place() string {
	if f.Location == "" {
		return f.FullName()
	}
	return f.FullName() + " (" + f.Location + ")"
}

// StackID numbers the stacks of a table from 1. Zero is the empty stack.
type StackID uint32

// Stacks holds each call stack once, for all the samples and waits that refer to it. A copy is a snapshot.
type Stacks struct {
	Frames Column[Frame]
	stacks Column[[]int32]
}

// Len returns one more than the highest StackID.
func (s *Stacks) Len() int { return s.stacks.Len() + 1 }

// At returns a stack as indexes into Frames, outermost first. It must not be changed.
func (s *Stacks) At(stack StackID) []int32 {
	if stack == 0 {
		return nil
	}
	return s.stacks.At(int(stack - 1))
}

// Caller returns the innermost frame of the program's own, or else the innermost of all. The empty stack has none.
func (s *Stacks) Caller(stack StackID) (innermost Frame) {
	for _, index := range slices.Backward(s.At(stack)) {
		frame := s.Frames.At(int(index))
		if !frame.Standard {
			return frame
		}
		if innermost.Name == "" {
			innermost = frame
		}
	}
	return innermost
}

// StackBuilder fills a table of stacks. The zero value is ready to use.
type StackBuilder struct {
	Stacks
	frameIDs map[Frame]int32
	stackIDs map[uint64]StackID // by hash, or by the next that was free
	seed     uint64
	room     []int32 // for the next stacks
}

// Frame returns the index of a frame, which it adds if it is new.
func (b *StackBuilder) Frame(frame Frame) int32 {
	if id, known := b.frameIDs[frame]; known {
		return id
	}
	if b.frameIDs == nil {
		b.frameIDs = map[Frame]int32{}
	}
	id := int32(b.Frames.Len())
	b.frameIDs[frame] = id
	b.Frames.Append(frame)
	return id
}

// Stack returns the ID of a stack, which it copies if it is new. The outermost frame comes first.
func (b *StackBuilder) Stack(frames ...int32) StackID {
	if len(frames) == 0 {
		return 0
	}
	if b.stackIDs == nil {
		b.stackIDs, b.seed = map[uint64]StackID{}, rand.Uint64()
	}
	hash := b.seed
	for _, frame := range frames {
		hash = bits.RotateLeft64(hash^uint64(frame), 29) * 0x9e3779b97f4a7c15
	}
	for id := b.stackIDs[hash]; id != 0; id = b.stackIDs[hash] {
		if slices.Equal(b.At(id), frames) {
			return id
		}
		hash++
	}
	id := StackID(b.Len())
	b.stackIDs[hash] = id
	if len(b.room) < len(frames) {
		b.room = make([]int32, max(len(frames), min(16*int(id), 1<<16)))
	}
	n := copy(b.room, frames)
	b.stacks.Append(b.room[:n:n])
	b.room = b.room[n:]
	return id
}

// Snapshot returns the table so far.
func (b *StackBuilder) Snapshot() *Stacks { return new(b.Stacks) }
