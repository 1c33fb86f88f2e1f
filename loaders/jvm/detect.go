package jvm

import "bytes"

// detect looks for a whole event, or a JVM's own announcement. Words that merely resemble those do not count.
func detect(sample []byte) bool {
	var s scanner
	inPause := false
	for len(sample) > 0 {
		const step = 16 << 10
		end := min(step, len(sample))
		end += bytes.IndexByte(sample[end:], '\n') + 1
		text := sample[:end]
		if sample = sample[end:]; !bytes.ContainsAny(text, "0123456789") {
			continue // a flood of short lines is slow to scan, and every log has numbers
		}
		s.scan(text, 0)
		for i := range s.tokens {
			switch t := &s.tokens[i]; t.kind {
			case tokenHead:
				inPause = inPause || t.traits&isLegacy != 0
				if t.stamp.has != 0 && t.word.collector != "" {
					return true
				}
			case tokenClose:
				if inPause {
					return true
				}
			case tokenRegions:
				if t.length > 1 && t.id != noID {
					return true
				}
			case tokenEnd:
				return true
			case tokenConcurrent, tokenStart:
				if t.traits&isLegacy != 0 && t.kind == tokenStart || t.word.collector != "" && (t.stamp.has != 0 || t.id != noID) {
					return true
				}
			}
		}
	}
	return false
}

// detectAlone recognises the logs that have no collection.
func detectAlone(sample []byte) bool { return hasSafepoints(sample) || hasHeapSummary(sample) }

// hasHeapSummary recognises what a legacy JVM prints at its exit. A thread dump ends alike, but is no GC log.
func hasHeapSummary(sample []byte) bool {
	var reader lineReader
	reader.reset(sample)
	afterTitle := false
	for reader.next() {
		if starts(reader.text, "Full thread dump") {
			return false
		}
		if afterTitle && contains(reader.text, " total") && contains(reader.text, " used") {
			return true
		}
		afterTitle = string(reader.text) == "Heap" || afterTitle && string(reader.text) == "Shenandoah Heap"
	}
	return false
}

// hasSafepoints recognises a log that has nothing else.
func hasSafepoints(sample []byte) bool {
	return contains(sample, stoppedLabel) || contains(sample, " ns, Reaching safepoint: ")
}
