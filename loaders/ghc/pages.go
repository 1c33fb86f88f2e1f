package ghc

import (
	"sort"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// class groups the types of event by who reads them, so that a replay can pass over pages that have none.
type class uint16

const (
	classLoaded class = 1 << iota // acted on while loading
	classLane                     // changes the state of a capability
	classThread
	classMessage
	classSpan // on a page, only if a message starts or stops a span
	classSpark
	classHeapProfile
	classTimeProfile
	classTicky
	classPerf
	classLabel
	classMarker

	// classExcerpted is the events that a page keeps in memory if it has few of them.
	classExcerpted = classSpan | classLabel | classMarker
)

var classes = func() (table [256]class) {
	add := func(c class, ids ...eventlog.ID) {
		for _, id := range ids {
			table[id] |= c
		}
	}
	add(classLoaded, eventlog.CreateThread, eventlog.RunThread, eventlog.StopThread,
		eventlog.GCStart, eventlog.GCEnd, eventlog.RequestSeqGC, eventlog.RequestParGC, eventlog.GCIdle,
		eventlog.GCWork, eventlog.GCDone, eventlog.GCStatsGHC, eventlog.HeapAllocated, eventlog.HeapSize, eventlog.HeapLive,
		eventlog.BlocksSize, eventlog.MemReturn, eventlog.SparkCounters, eventlog.ThreadLabel, eventlog.UserMarker,
		eventlog.Startup, eventlog.CapCreate, eventlog.CapDelete, eventlog.CapDisable, eventlog.CapEnable,
		eventlog.CapsetCreate, eventlog.CapsetAssignCap, eventlog.RTSIdentifier, eventlog.ProgramArgs, eventlog.ProgramEnv,
		eventlog.OSProcessPID, eventlog.OSProcessPPID, eventlog.WallClockTime, eventlog.HeapInfoGHC, eventlog.TaskCreate,
		eventlog.Version, eventlog.ProgramInvocation, eventlog.EdenStartReceive, eventlog.EdenEndReceive,
		eventlog.ConcMarkBegin, eventlog.ConcMarkEnd, eventlog.ConcSyncBegin, eventlog.ConcSyncEnd, eventlog.ConcSweepBegin,
		eventlog.ConcSweepEnd, eventlog.NonmovingHeapCensus, eventlog.LogMsg, eventlog.HeapProfSampleBegin)
	add(classLane, eventlog.RunThread, eventlog.StopThread, eventlog.RequestSeqGC, eventlog.RequestParGC,
		eventlog.GCStart, eventlog.EdenStartReceive)
	add(classThread, eventlog.CreateThread, eventlog.RunThread, eventlog.StopThread, eventlog.ThreadRunnable, eventlog.ThreadWakeup)
	add(classMessage|classSpan, eventlog.UserMsg, eventlog.UserBinaryMsg)
	add(classSpark, eventlog.SparkRun, eventlog.SparkSteal, eventlog.RunSpark, eventlog.StealSpark)
	add(classHeapProfile, eventlog.HeapProfBegin, eventlog.HeapProfCostCentre, eventlog.HeapProfSampleBegin, eventlog.IPE,
		eventlog.HeapProfSampleCostCentre, eventlog.HeapProfSampleString, eventlog.HeapProfSampleEnd, eventlog.HeapBioProfSampleBegin)
	add(classTimeProfile, eventlog.HeapProfCostCentre, eventlog.ProfBegin, eventlog.ProfSampleCostCentre)
	add(classTicky, eventlog.TickyCounterDef, eventlog.TickyCounterSample)
	add(classPerf, eventlog.PerfName, eventlog.PerfCounter, eventlog.PerfTracepoint)
	add(classLabel, eventlog.ThreadLabel)
	add(classMarker, eventlog.UserMarker)
	return table
}()

// excerptShare: a page's excerpt stays in memory if it takes no more than one part in this many. A few spans on
// every page would otherwise cost a second reading of the whole file.
const excerptShare, largestExcerpt = 8, 4 << 10

// pageInfo is what the loader knows of a page besides what the model does. Page.Context is its index.
type pageInfo struct {
	// start and reach bound the page's times once those of its stream are made never to go back.
	start, reach model.Time
	excerpt      int32 // in the index's excerpts, plus one
	segment      int32
	running      uint32 // the thread on the capability when the page starts
	classes      class
}

func (d *decoder) addPage(s *stream, draft *draftPage, excerpts []byte) {
	page, shift := draft.Page, d.segments[len(d.segments)-1].shift
	page.Earliest, page.Last = page.Earliest+shift, page.Last+shift
	page.Context, page.Stream = int64(d.pages.Len()), s.index
	info := pageInfo{
		start: max(s.reach, page.Earliest), reach: max(s.reach, page.Last),
		segment: int32(len(d.segments) - 1), running: s.phase.Tag, classes: draft.classes,
	}
	if draft.excerptEnd > draft.excerptStart {
		d.excerpts.Append(excerpts[draft.excerptStart:draft.excerptEnd])
		info.excerpt = int32(d.excerpts.Len())
	}
	s.pageStart, s.reach = info.start, info.reach
	s.pages.Append(int32(d.pages.Len()))
	d.pages.Append(page)
	d.infos.Append(info)
	d.total += int64(page.Count)
	d.classes |= draft.classes
	d.end = max(d.end, page.Last)
}

// pagesIn returns the positions, from i up to j, in a stream's pages of those that touch r.
func (x *index) pagesIn(s *stream, r model.Range) (i, j int) {
	i = sort.Search(s.pages.Len(), func(i int) bool { return x.infos.At(int(s.pages.At(i))).reach >= r.From })
	j = sort.Search(s.pages.Len(), func(j int) bool { return x.infos.At(int(s.pages.At(j))).start >= r.To })
	return i, max(i, j)
}

// widen stretches r over about so many more pages of the streams, before it and after it.
func (x *index) widen(streams []*stream, r model.Range, before, after int) model.Range {
	wide := model.Everything()
	for _, s := range streams {
		i, j := x.pagesIn(s, r)
		i -= max(before/len(streams), 1)
		if i > 0 {
			wide.From = max(wide.From, x.infos.At(int(s.pages.At(i))).start)
		}
		j += max(after/len(streams), 1)
		if j < s.pages.Len() {
			wide.To = min(wide.To, x.infos.At(int(s.pages.At(j))).start)
		}
	}
	return model.Range{From: min(wide.From, r.From), To: max(wide.To, r.To)}
}

// countPages returns how many pages of the streams touch r.
func (x *index) countPages(streams []*stream, r model.Range) (count int) {
	for _, s := range streams {
		i, j := x.pagesIn(s, r)
		count += j - i
	}
	return count
}
