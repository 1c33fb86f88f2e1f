package scan

import (
	"fermata/loaders/hotspot"
	"fermata/model"
)

// Token is one thing that a line says. Lines become tokens without any knowledge of the lines around them.
type Token struct {
	Stamp  Stamp
	Word   *Word
	Length model.Time
	Offset int64 // of its line, which is Size bytes long
	Line   int64
	Sizes  hotspot.Sizes
	Size   int32
	ID     int32 // n of GC(n), or NoID
	// First and End delimit its text in Scanner.Texts, or its workers' values in Scanner.Values.
	First, End int32
	Traits     Traits
	Indent     uint8
	Space      hotspot.Space
	Kind       tokenKind
	Repeated   bool // package precheck has found that an earlier line tells of the same event
}

type tokenKind uint8

const (
	// The parts of a pause. They come between its head and whatever ends its details.
	TokenPhase        tokenKind = iota // word, indent, length; sizes holds the least, mean and most over workers
	tokenWorkerValues                  // belongs to the phase on the line above; only with Scanner.Everything
	TokenStepStart                     // word: a phase that others may nest in
	tokenStepEnd                       // word, length
	TokenSpace                         // space, sizes
	TokenTraits                        // traits
	TokenWorkers                       // length is their number
	TokenThreshold                     // sizes holds the desired survivor size, the threshold and its maximum
	TokenAge                           // indent is the age, and sizes.after its bytes
	TokenCPU                           // sizes holds user, system and real seconds
	TokenOpen                          // word: a legacy bracket that its line left open
	TokenClose                         // length: a legacy bracket that an earlier line or a head opened; the line's heap sizes

	// Things with a time of their own.
	TokenHead       // word: the start of a pause
	TokenEnd        // word, sizes, length: the end line of a unified pause
	TokenBegun      // word: the start of concurrent work
	TokenConcurrent // word, sizes, length: its end
	TokenSafepoint  // word if it is named, length; sizes.before is the nanoseconds to reach it
	TokenStall      // word is the thread; length
	TokenReport     // word, length, space; indent is a report
	TokenTick       // nothing but a time
	TokenStart      // word: a line that only a starting JVM prints

	// The rest.
	TokenOperation // word: the name of the safepoint that is being entered
	TokenCollector // word
	TokenRotation  // a legacy file begins that carries on another
	TokenFact      // word, text
	TokenSummary   // text: a line of the TraceGen0Time block
	TokenRegions   // length is the number of its Scanner.Records; none for a line that is torn
	TokenDropped   // length is the number of lines that asynchronous logging lost
	TokenHole      // NUL bytes
	TokenPage      // length is its number of lines, and id its checksum
)

// Traits are what is said of a pause apart from its head, and how to take a token.
type Traits uint16

const (
	EvacuationFailed Traits = 1 << iota
	PromotionFailed
	ConcurrentModeFailed
	InitialMark
	youngOnly
	Mixed
	OldCollected
	CMSInitialMark
	CMSRemark
	BeforeEvacuation // of concurrent work

	InRegions      // sizes count regions
	ofWorkers      // a phase is timed for each worker
	isCount        // a phase row counts things
	StampedAtStart // concurrent work is stamped with its start; a head only announces its pause
	IsLegacy
	LostStamp // its stamp was damaged, and has been erased
)
