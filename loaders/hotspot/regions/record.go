// Package regions turns what G1 logs about its regions into a heap map: the tables of gc+heap+region=trace, the
// events of gc+region=trace and G1PrintHeapRegions, and the tables of gc+liveness=trace and G1PrintRegionLivenessInfo.
//
// Record.Parse keeps no state, so lines can be parsed on any goroutine. A Driver then takes the records in order.
package regions

import "fermata/model/heapmap"

type action uint8

const (
	ignored action = iota // region output that says nothing new

	tableHead
	tableRow

	livenessPhase
	livenessHeap
	livenessColumns
	livenessRow
	livenessEnd

	commit
	activate
	uncommit
	allocate
	retire
	reuse
	choose // for the collection set
	failEvacuation
	reclaim
	compact
	startCollection
	endCollection
	endFullCollection
)

// kind is a value of the stream of kinds, or one of the two that follow those.
type kind uint8

const (
	free kind = iota
	eden
	survivor
	old
	humongous
	archive
	continuation // of a humongous object
	noKind
)

// remembered is the state of a remembered set.
type remembered uint8

const (
	stateUnknown remembered = iota
	untracked
	updating
	complete
)

// The phases of a liveness table.
const (
	postMarking = iota
	postCleanup
	postSorting // lists only the candidates for collection
)

// Where a header record keeps the columns of a liveness table, as indexes into the numbers of a row.
const (
	usedColumn      = iota
	freshLiveColumn // at Post-Marking
	liveColumn
	rememberedColumn
)

const unknown = heapmap.NoValue

// Record is one line of region output. It holds no pointer.
type Record struct {
	bottom  uint64
	size    int32 // 0 if the line does not tell
	index   int32 // or unknown
	used    int32 // or unknown
	numbers [6]int32
	action  action
	kind    kind
	state   remembered
	chosen  bool
	legacy  bool
}
