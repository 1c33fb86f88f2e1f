package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
)

// Detect looks for a whole event, or a JVM's own announcement. Words that merely resemble those do not count.
func Detect(sample []byte) bool {
	var s Scanner
	inPause := false
	for len(sample) > 0 {
		const step = 16 << 10
		end := min(step, len(sample))
		end += bytes.IndexByte(sample[end:], '\n') + 1
		text := sample[:end]
		sample = sample[end:]
		if !bytes.ContainsAny(text, "0123456789") {
			continue // a flood of short lines is slow to scan, and every log has numbers
		}
		s.Scan(text, 0)
		for i := range s.Tokens {
			switch t := &s.Tokens[i]; t.Kind {
			case TokenHead:
				inPause = inPause || t.Traits&IsLegacy != 0
				if t.Stamp.Has != 0 && t.Word.Collector != "" {
					return true
				}
			case TokenClose:
				if inPause {
					return true
				}
			case TokenRegions:
				if t.Length > 1 && t.ID != hotspot.NoID {
					return true
				}
			case TokenEnd:
				return true
			case TokenConcurrent, TokenStart:
				if t.Traits&IsLegacy != 0 && t.Kind == TokenStart ||
					t.Word.Collector != "" && (t.Stamp.Has != 0 || t.ID != hotspot.NoID) {
					return true
				}
			}
		}
	}
	return false
}

// DetectAlone recognises the logs that have no collection.
func DetectAlone(sample []byte) bool { return HasSafepoints(sample) || hasHeapSummary(sample) }

// hasHeapSummary recognises what a legacy JVM prints at its exit. A thread dump ends alike, but is no GC log.
func hasHeapSummary(sample []byte) bool {
	var reader LineReader
	reader.Reset(sample)
	afterTitle := false
	for reader.Next() {
		if Starts(reader.Text, "Full thread dump") {
			return false
		}
		if afterTitle && Contains(reader.Text, " total") && Contains(reader.Text, " used") {
			return true
		}
		afterTitle = string(reader.Text) == "Heap" || afterTitle && string(reader.Text) == "Shenandoah Heap"
	}
	return false
}

// HasSafepoints recognises a log that has nothing else.
func HasSafepoints(sample []byte) bool {
	return Contains(sample, StoppedLabel) || Contains(sample, " ns, Reaching safepoint: ")
}
