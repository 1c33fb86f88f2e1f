package eventlog

// ID is the number that an event's type has on the wire.
type ID uint16

// NoCap is the capability of global blocks, and of events outside any block.
const NoCap uint16 = 0xFFFF

// CapsetOSProcess is the type of a capability set that stands for a process.
const CapsetOSProcess = 2

// Scheduler, collector and process events.
const (
	CreateThread      ID = 0
	RunThread         ID = 1
	StopThread        ID = 2
	ThreadRunnable    ID = 3
	MigrateThread     ID = 4
	RunSpark          ID = 5
	StealSpark        ID = 6
	Shutdown          ID = 7
	ThreadWakeup      ID = 8
	GCStart           ID = 9
	GCEnd             ID = 10
	RequestSeqGC      ID = 11
	RequestParGC      ID = 12
	CreateSpark       ID = 13
	SparkToThread     ID = 14
	CreateSparkThread ID = 15
	LogMsg            ID = 16
	Startup           ID = 17
	BlockMarker       ID = 18
	UserMsg           ID = 19
	GCIdle            ID = 20
	GCWork            ID = 21
	GCDone            ID = 22
	Version           ID = 23
	ProgramInvocation ID = 24
	CapsetCreate      ID = 25
	CapsetDelete      ID = 26
	CapsetAssignCap   ID = 27
	CapsetRemoveCap   ID = 28
	RTSIdentifier     ID = 29
	ProgramArgs       ID = 30
	ProgramEnv        ID = 31
	OSProcessPID      ID = 32
	OSProcessPPID     ID = 33
	SparkCounters     ID = 34
	SparkCreate       ID = 35
	SparkDud          ID = 36
	SparkOverflow     ID = 37
	SparkRun          ID = 38
	SparkSteal        ID = 39
	SparkFizzle       ID = 40
	SparkGC           ID = 41
	InternString      ID = 42
	WallClockTime     ID = 43
	ThreadLabel       ID = 44
	CapCreate         ID = 45
	CapDelete         ID = 46
	CapDisable        ID = 47
	CapEnable         ID = 48
	HeapAllocated     ID = 49
	HeapSize          ID = 50
	HeapLive          ID = 51
	HeapInfoGHC       ID = 52
	GCStatsGHC        ID = 53
	GCGlobalSync      ID = 54
	TaskCreate        ID = 55
	TaskMigrate       ID = 56
	TaskDelete        ID = 57
	UserMarker        ID = 58
	HackBugT9003      ID = 59
	MemReturn         ID = 90
	BlocksSize        ID = 91
	UserBinaryMsg     ID = 181
)

// Events of Eden, the distributed dialect of Haskell.
const (
	EdenStartReceive        ID = 60
	EdenEndReceive          ID = 61
	CreateProcess           ID = 62
	KillProcess             ID = 63
	AssignThreadToProcess   ID = 64
	CreateMachine           ID = 65
	KillMachine             ID = 66
	SendMessage             ID = 67
	ReceiveMessage          ID = 68
	SendReceiveLocalMessage ID = 69
)

// Events of the Mercury runtime.
const (
	MerStartParConjunction     ID = 100
	MerStopParConjunction      ID = 101
	MerStopParConjunct         ID = 102
	MerCreateSpark             ID = 103
	MerFutureCreate            ID = 104
	MerFutureWaitNoSuspend     ID = 105
	MerFutureWaitSuspended     ID = 106
	MerFutureSignal            ID = 107
	MerLookingForGlobalContext ID = 108
	MerWorkStealing            ID = 109
	MerReleaseContext          ID = 110
	MerEngineSleeping          ID = 111
	MerLookingForLocalSpark    ID = 112
	MerCallingMain             ID = 113
)

// Events converted from Linux perf.
const (
	PerfName       ID = 140
	PerfCounter    ID = 141
	PerfTracepoint ID = 142
)

// Heap, time and ticky profiling events.
const (
	HeapProfBegin            ID = 160
	HeapProfCostCentre       ID = 161
	HeapProfSampleBegin      ID = 162
	HeapProfSampleCostCentre ID = 163
	HeapProfSampleString     ID = 164
	HeapProfSampleEnd        ID = 165
	HeapBioProfSampleBegin   ID = 166
	ProfSampleCostCentre     ID = 167
	ProfBegin                ID = 168
	IPE                      ID = 169
	TickyCounterDef          ID = 210
	TickyCounterSample       ID = 211
	TickyCounterBeginSample  ID = 212
)

// Events of the non-moving collector.
const (
	ConcMarkBegin           ID = 200
	ConcMarkEnd             ID = 201
	ConcSyncBegin           ID = 202
	ConcSyncEnd             ID = 203
	ConcSweepBegin          ID = 204
	ConcSweepEnd            ID = 205
	ConcUpdRemSetFlush      ID = 206
	NonmovingHeapCensus     ID = 207
	NonmovingPrunedSegments ID = 208
)
