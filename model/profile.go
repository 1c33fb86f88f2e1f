package model

// ProfileFeature is the Feature of the Hint that says how to record a Profile.
const ProfileFeature = "Flame graph"

// Frame is a place in the program that a sample can be charged to.
type Frame struct{ Name, Module, Location string }

// Profile is a time profile: samples of the call stack, taken at a fixed interval.
type Profile struct {
	Interval Time
	Frames   []Frame
	Stacks   [][]int32     // indexes into Frames, outermost first
	Times    Column[Time]  // of the samples, sorted
	Samples  Column[int32] // for each sample, an index into Stacks
}
