package model

import (
	"encoding/binary"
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
	stackIDs map[string]StackID
	key      []byte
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
	b.key = b.key[:0]
	for _, frame := range frames {
		b.key = binary.AppendUvarint(b.key, uint64(frame))
	}
	if id, known := b.stackIDs[string(b.key)]; known || len(frames) == 0 {
		return id
	}
	if b.stackIDs == nil {
		b.stackIDs = map[string]StackID{}
	}
	id := StackID(b.Len())
	b.stackIDs[string(b.key)] = id
	b.stacks.Append(slices.Clone(frames))
	return id
}

// Snapshot returns the table so far.
func (b *StackBuilder) Snapshot() *Stacks { return new(b.Stacks) }
