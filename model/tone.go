package model

// Tone is a colour by meaning. Palettes turn it into pixels, so that it means the same in every view.
type Tone uint8

// The tones.
const (
	ToneMuted    Tone = iota // of no particular interest: other waits, "other" bands, capacity
	ToneRunning              // the program's own work
	ToneRunnable             // ready, but not given a processor
	ToneBlocked              // waiting for a lock
	ToneGC                   // collection work
	ToneGCWait               // stopped for a collection without working on it
	ToneYoung
	ToneMixed
	ToneRemark // the short pauses of a concurrent cycle
	ToneFull   // also anything alarming
	ToneConcurrent
	ToneSafepoint // a stop that is not a collection
	ToneOld       // also the heap as a whole
	ToneHumongous
	ToneSurvivor
	ToneEden
	ToneLive // live data, heap after collection, and the main line of a chart
	ToneSpan
	ToneMarker
	ToneFailure // the dot under a pause that failed, and work that was lost
	ToneOthers  // many small things gathered as one
	firstCategory
)

// Categories is how many tones Category cycles through.
const Categories = 12

// Spares is how many tones no loader asks for. They go to things whose own tone another has taken.
const Spares = 64

// DistinctSpares is how many of those, from the first, are as far apart as the other tones. The rest are closer.
const DistinctSpares = 16

// Tones is the number of tones.
const Tones = int(firstCategory) + Categories + Spares

// Category returns a tone for the i-th of some things that have no colour of their own.
func Category(i int) Tone { return firstCategory + Tone(i%Categories) }

// Spare returns the i-th spare tone, going round.
func Spare(i int) Tone { return firstCategory + Categories + Tone(i%Spares) }
