package model

import "strings"

// Tab is the key of a tab of the window. A format may make up its own, in lower case.
type Tab string

// The tabs that several packages fill, or look for.
const (
	TabGC          Tab = "gc"
	TabHeapMap     Tab = "heap-map"
	TabHeapProfile Tab = "heap-profile"
	TabJVM         Tab = "jvm"
	TabMemory      Tab = "memory"
	TabPauses      Tab = "pauses"
	TabProcess     Tab = "process"
	TabProfiles    Tab = "profiles"
	TabSpans       Tab = "spans"
	TabThreads     Tab = "threads"
)

// Title is what the tab is called for people. Nothing may be looked up by it.
func (t Tab) Title() string {
	if t == TabGC || t == TabJVM {
		return strings.ToUpper(string(t))
	}
	return Capitalised(strings.ReplaceAll(string(t), "-", " "))
}
