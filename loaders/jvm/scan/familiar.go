package scan

import "bytes"

// isFamiliar accepts the lines of a legacy log that hold nothing of use, so that they are not taken for foreign output.
// The JVM indents with spaces, whereas a Java stack trace uses tabs.
func isFamiliar(text []byte) bool {
	return text[0] == ' ' || isStatisticsRow(text) || Contains(text, "{Heap") || hasFamiliarStart(text)
}

// isStatisticsRow recognises the rows of tables that have no fixed first word.
func isStatisticsRow(text []byte) bool {
	rest := text[countDigits(text):]
	switch {
	case IsDigit(text[0]) && Starts(rest, ":  "): // a class histogram
		return true
	case IsDigit(text[0]) && Contains(text, "]      ["): // PrintSafepointStatistics
		return true
	case Starts(rest, "["): // PrintOldPLAB, and a native image's VerboseGC
		inside := bytes.TrimLeft(rest, "[")
		digits := countDigits(inside)
		return digits > 0 && startsAny(inside[digits:], "]: ", " GC: ")
	}
	// PrintSafepointStatistics ends with a count for each operation, in fixed columns.
	const columns = 26 + 10
	name, count, _ := bytes.Cut(text, []byte(" "))
	count = TrimLeft(count)
	return IsLetter(name[0]) && len(text) >= columns && len(text) <= 2*columns && countDigits(count) == len(count)
}

func hasFamiliarStart(text []byte) bool {
	return startsAny(text,
		// The heap, and class histograms.
		"Heap", "}", "Before GC", "After GC", "Total ", "-----", "No shared spaces", "/proc/meminfo",
		// TraceGen0Time and its like.
		"EVACUATION PAUSES", "MISC", "none", "[Accumulated GC",
		// The free lists of CMS.
		"Statistics for ", "Max   Chunk", "Number of Blocks", "Av.  Block", "Tree      Height", "BinaryTree",
		"IndexedFreeLists", "end sweep#", "size\t", "TOTAL\t", "total_free(words)", "growth: ", "free=",
		// PrintCMSInitiationStatistics and PrintCMSStatistics.
		"CMS", "time_until_cms_gen_full", "contiguous_available=", "promotion_rate=", "cms_", "occupancy=",
		"initiatingOccupancy=", "metadata initialized", "Finished ",
		// Sizing.
		"TLAB", "UseAdaptiveSizePolicy", "PS", "Adaptive",
		// Shenandoah.
		"Trigger:", "Free:", "Pacer for ", "Evacuation Reserve", "Collectable Garbage", "Immediate Garbage",
		"Cancelling GC", "Free headroom", "Failed to allocate", "Uncommitted ", "Shenandoah", "Concurrent ",
		// The later lines of a message of -Xlog:exceptions.
		"thrown [", "thrown in ", "for thread 0x",
		// Threads and safepoints.
		"GC locker:", "GC-Thread ", "VM-Thread ", "Other threads", "vmop ", "Maximum ", "Polling page",
		"OpenJDK 64-Bit Server VM warning", "Java HotSpot(TM) 64-Bit Server VM warning", "G1 ", ": ", "]")
}
