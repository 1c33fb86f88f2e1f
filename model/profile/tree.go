package profile

import (
	"cmp"
	"slices"
	"strings"

	"fermata/model"
)

// RootName is the name of the call that holds all others.
const RootName = "all"

// Tree is the calls of one profile, or of two that are compared. It grows only where it is asked to, by sorting the
// stacks of a call among its callees, so its cost goes by what can be seen and not by the depth of every stack.
type Tree struct {
	Sides []*Sums
	Root  *Call

	inverted bool
	methods  methods
	methodOf [][]int32 // by side and frame
	callees  []*Call   // by method, while a call is divided
	spare    []branch
}

// Call is a method as reached by one path.
type Call struct {
	Method   model.Frame // with no line
	Parent   *Call
	Children []*Call              // the widest first; nil until it has grown
	Totals   [2]model.SampleTotal // by side
	Self     [2]int64             // known once it has grown
	// Width is its share of the weight, from 0 to 1. In a comparison it is the mean of its two shares.
	Width float64

	depth    int
	branches []branch // the stacks that pass through it
	size     int      // how many there are
	grown    bool
}

// branch is a stack with samples.
type branch struct {
	frames []int32
	total  model.SampleTotal
	method int32 // at the depth that is being divided; none if the stack has ended
	side   int32
}

const none = -1

// NewTree plants a tree of one or two sides. An inverted one starts at the innermost frames.
func NewTree(sides []*Sums, inverted bool) *Tree {
	t := &Tree{Sides: sides, Root: &Call{Method: model.Frame{Name: RootName}}, inverted: inverted}
	var stacks int64
	for _, sums := range sides {
		stacks += min(sums.Total.Count, int64(len(sums.ByStack)))
	}
	t.Root.branches = make([]branch, 0, stacks)
	for side, sums := range sides {
		t.methodOf = append(t.methodOf, t.methods.of(sums.Stacks))
		t.Root.Totals[side] = sums.Total
		for stack, sum := range sums.ByStack {
			if sum.Count > 0 {
				frames := sums.Stacks.At(model.StackID(stack))
				t.Root.branches = append(t.Root.branches, branch{frames: frames, total: sum, side: int32(side)})
			}
		}
	}
	t.Root.Width = t.width(t.Root)
	t.callees = make([]*Call, len(t.methods.list))
	t.spare = make([]branch, len(t.Root.branches))
	return t
}

// Share returns a call's part of the weight of one side.
func (t *Tree) Share(call *Call, side int) float64 {
	return float64(call.Totals[side].Weight) / float64(max(t.Root.Totals[side].Weight, 1))
}

func (t *Tree) width(call *Call) float64 {
	return (t.Share(call, 0) + t.Share(call, 1)) / float64(len(t.Sides))
}

func (t *Tree) frameAt(b *branch, depth int) int32 {
	if t.inverted {
		return b.frames[len(b.frames)-1-depth]
	}
	return b.frames[depth]
}

// divide finds the children of a call. Each gets a stretch of the call's own branches.
func (t *Tree) divide(call *Call) {
	if call.grown {
		return
	}
	call.grown = true
	for i := range call.branches {
		b := &call.branches[i]
		if call.depth == len(b.frames) {
			b.method = none
			call.Self[b.side] += b.total.Weight
			continue
		}
		b.method = t.methodOf[b.side][t.frameAt(b, call.depth)]
		child := t.callees[b.method]
		if child == nil || child.Parent != call {
			child = &Call{Method: t.methods.list[b.method], Parent: call, depth: call.depth + 1}
			t.callees[b.method] = child
			call.Children = append(call.Children, child)
		}
		child.Totals[b.side].Add(b.total)
		child.size++
	}
	t.deal(call)
	for _, child := range call.Children {
		child.Width = t.width(child)
	}
	slices.SortStableFunc(call.Children, func(a, b *Call) int { return cmp.Compare(b.Width, a.Width) })
}

func (t *Tree) deal(call *Call) {
	rest := call.branches
	if len(call.Children) == 1 && call.Children[0].size == len(rest) {
		call.Children[0].branches = rest
		return
	}
	unsorted := t.spare[:copy(t.spare, rest)]
	for _, child := range call.Children {
		child.branches, rest = rest[:0], rest[child.size:]
	}
	for _, b := range unsorted {
		if b.method == none {
			rest[0], rest = b, rest[1:]
		} else {
			child := t.callees[b.method]
			child.branches = append(child.branches, b)
		}
	}
}

// Grow finds the calls below one, down to those that are narrower than least.
func (t *Tree) Grow(call *Call, least float64) {
	t.divide(call)
	for _, child := range call.Children {
		if child.Width >= least && child.Width > 0 {
			t.Grow(child, least)
		}
	}
}

// Path names a call by its methods from the root, with semicolons between.
func (c *Call) Path() string {
	var names []string
	for ; c.Parent != nil; c = c.Parent {
		names = append(names, c.Method.FullName())
	}
	slices.Reverse(names)
	return cmp.Or(strings.Join(names, ";"), RootName)
}

// Follow goes as far along a path as the samples do.
func (t *Tree) Follow(path string) *Call {
	call := t.Root
	for path += ";"; ; path = path[len(call.Method.FullName())+1:] {
		t.divide(call)
		i := slices.IndexFunc(call.Children, func(child *Call) bool {
			return strings.HasPrefix(path, child.Method.FullName()+";")
		})
		if i < 0 {
			return call
		}
		call = call.Children[i]
	}
}

// Lines returns the weight at each line of a call's method, on the last side that has the call.
func (t *Tree) Lines(call *Call) (weights map[string]int64, side int) {
	if call.Totals[1].Count > 0 {
		side = 1
	}
	byFrame := map[int32]int64{}
	for i := range call.branches {
		if b := &call.branches[i]; int(b.side) == side && call.Parent != nil {
			byFrame[t.frameAt(b, call.depth-1)] += b.total.Weight
		}
	}
	weights = map[string]int64{}
	for frame, weight := range byFrame {
		weights[t.Sides[side].Stacks.Frames.At(int(frame)).Location] += weight
	}
	delete(weights, "")
	return weights, side
}

// Found returns, by side, the weight of the stacks that have a method which matches.
func (t *Tree) Found(matches func(model.Frame) bool) (found [2]int64) {
	matching := make([]bool, len(t.methods.list))
	for i, method := range t.methods.list {
		matching[i] = matches(method)
	}
	for _, b := range t.Root.branches {
		methodOf := t.methodOf[b.side]
		if slices.ContainsFunc(b.frames, func(frame int32) bool { return matching[methodOf[frame]] }) {
			found[b.side] += b.total.Weight
		}
	}
	return found
}
