// Package hotspot holds what a JVM's collections are, apart from the file that they came from.
//
// A format fills a [Writer], in the order of time:
//
//	StartRun                           a JVM's life; the format fills in the Run's collector, flags and facts
//	InternClass, AddPause              a pause with its sizes, phases and CPU times
//	InternWork, AddWork                a concurrent cycle, or a phase of one
//	AddConcurrentCollection            what such work did to the heap
//	AddSafepoint, AddLateThread        a stop of all threads, after the pauses that it holds
//	AddStall, AddPacing                a thread's wait for memory
//	AddRegion                          the state of one of G1's regions
//	End                                the end of the recording
//
// [Writer.View] takes a snapshot at any time. [View.Trace] makes tracks, sheets and figures of it, and package rules
// makes the findings. ExampleWriter shows all of this.
package hotspot
