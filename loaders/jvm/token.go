package jvm

import "fermata/model"

// token is one thing that a line says. Lines become tokens without any knowledge of the lines around them.
type token struct {
	stamp  stamp
	word   *word
	length model.Time
	offset int64 // of its line, which is size bytes long
	line   int64
	sizes  sizes
	size   int32
	id     int32 // n of GC(n), or noID
	// first and end delimit its text in scanner.texts, or its workers' values in scanner.values.
	first, end int32
	traits     traits
	indent     uint8
	space      space
	kind       tokenKind
}

const noID = -1

type tokenKind uint8

const (
	// The parts of a pause. They come between its head and whatever ends its details.
	tokenPhase        tokenKind = iota // word, indent, length; sizes holds the least, mean and most over workers
	tokenWorkerValues                  // belongs to the phase on the line above; only with scanner.everything
	tokenStepStart                     // word: a phase that others may nest in
	tokenStepEnd                       // word, length
	tokenSpace                         // space, sizes
	tokenTraits                        // traits
	tokenWorkers                       // length is their number
	tokenThreshold                     // sizes holds the desired survivor size, the threshold and its maximum
	tokenAge                           // indent is the age, and sizes.after its bytes
	tokenCPU                           // sizes holds user, system and real seconds
	tokenOpen                          // word: a legacy bracket that its line left open
	tokenClose                         // length: a legacy bracket that an earlier line or a head opened

	// Things with a time of their own.
	tokenHead       // word: the start of a pause
	tokenEnd        // word, sizes, length: the end line of a unified pause
	tokenBegun      // word: the start of concurrent work
	tokenConcurrent // word, sizes, length: its end
	tokenSafepoint  // word if it is named, length; sizes.before is the nanoseconds to reach it
	tokenStall      // word is the thread; length
	tokenReport     // word, length, space; indent is a report
	tokenTick       // nothing but a time
	tokenStart      // word: a line that only a starting JVM prints

	// The rest.
	tokenOperation // word: the name of the safepoint that is being entered
	tokenCollector // word
	tokenRotation  // a legacy file begins that carries on another
	tokenFact      // word, text
	tokenSummary   // text: a line of the TraceGen0Time block
	tokenRegions   // length is the number of its scanner.records; none for a line that is torn
	tokenDropped   // length is the number of lines that asynchronous logging lost
	tokenHole      // NUL bytes
	tokenPage      // length is its number of lines, and id its checksum
)

// traits are what is said of a pause apart from its head, and how to take a token.
type traits uint16

const (
	evacuationFailed traits = 1 << iota
	promotionFailed
	concurrentModeFailed
	initialMark
	youngOnly
	mixed
	oldCollected
	cmsInitialMark
	cmsRemark
	beforeEvacuation // of concurrent work

	inRegions      // sizes count regions
	ofWorkers      // a phase is timed for each worker
	isCount        // a phase row counts things
	stampedAtStart // concurrent work is stamped with its start; a head only announces its pause
	isLegacy
	lostStamp // its stamp was damaged, and has been erased
)

// space is a part of the JVM's memory.
type space uint8

const (
	spaceEden space = iota
	spaceSurvivor
	spaceOld
	spaceHumongous
	spaceMeta
	spaceYoung
	spaceArchive
	spaceHeap
	spaces
	noSpace = spaces
)
