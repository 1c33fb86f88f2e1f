package jvm

import (
	"bytes"

	"fermata/model"
)

// Facts that the builder acts on, as well as showing them.
const (
	factVersion       = "Version"
	factFlags         = "Flags"
	factRegionSize    = "Heap Region Size"
	factPauseTarget   = "Pause target"
	factHumongousSize = "Humongous object"
)

// remark reads the lines that stand alone and look alike in both formats, and reports whether it knows this one.
func (s *scanner) remark(line []byte) bool {
	text := trimLeft(line)
	if len(text) == 0 {
		return false
	}
	switch {
	case starts(text, `Safepoint "`):
		s.safepoint(text[len(`Safepoint "`):])
	case s.regionLine(text):
	case starts(text, stoppedLabel):
		s.stopped(text)
	case starts(text, "Entering safepoint region: "):
		s.emitWord(tokenOperation, text[len("Entering safepoint region: "):])
	case string(text) == "Promotion failed":
		s.emit(tokenTraits).traits = promotionFailed
	case starts(text, thresholdLabel):
		s.threshold(text)
	case starts(text, ageLabel):
		s.age(text[len(ageLabel):])
	case s.reportLine(text):
	case starts(text, "MMU target violated:"):
		s.fact(factPauseTarget, following(text, "("))
	case startsAny(text, "Humongous region ", "Dead humongous ", "Live humongous ", "Reclaimed humongous "):
		s.fact(factHumongousSize, following(text, "object size"))
	case isDigit(text[0]) && ends(text, "messages dropped due to async logging"):
		s.emit(tokenDropped).length = readNumber(text).times(1)
	case s.id != noID:
		return s.heapBlock(text)
	default:
		return s.startUp(text) || !s.decor.certain && s.summary(text) || s.heapBlock(text) && s.decor.present
	}
	return true
}

// safepoint reads the one-line form of JDK 13 and later, whose fields come and go.
func (s *scanner) safepoint(text []byte) {
	name, fields, _ := bytes.Cut(text, []byte(`"`))
	reach := readNumber(following(fields, "Reaching safepoint:"))
	figure := following(fields[max(len(fields)-len("Total: 1000000000000 ns"), 0):], "Total:")
	if figure == nil {
		figure = following(fields, "Total:")
	}
	total := readNumber(figure)
	if total.width == 0 || !starts(trimLeft(figure[total.width:]), "ns") {
		return
	}
	t := s.emitWord(tokenSafepoint, name)
	if t.length, t.sizes.before, s.complete = total.times(1), float32(reach.value), true; reach.width == 0 {
		t.sizes.before = unknown()
	}
}

const stoppedLabel = "Total time for which application threads were stopped:"

func (s *scanner) stopped(text []byte) {
	text = trimLeft(text[len(stoppedLabel):])
	total := readNumber(text)
	if total.width == 0 || !starts(trimLeft(text[total.width:]), "seconds") {
		return
	}
	t := s.emit(tokenSafepoint)
	t.length, t.sizes.before, s.complete = total.times(model.Second), unknown(), ends(text, "seconds")
	if reach := readNumber(following(text, "took:")); reach.width > 0 && s.complete {
		t.sizes.before = float32(reach.times(model.Second))
	}
}

const (
	thresholdLabel = "Desired survivor size "
	ageLabel       = "- age "
)

func (s *scanner) threshold(text []byte) {
	desired, threshold := readNumber(following(text, "size")), readNumber(following(text, "new threshold"))
	if most, _ := lastNumber(bytes.TrimSuffix(text, []byte(")"))); threshold.width > 0 {
		s.emit(tokenThreshold).sizes = sizes{float32(desired.value), float32(threshold.value), float32(most.value)}
	}
}

// maxAge is the most that an object's header can count.
const maxAge = 15

func (s *scanner) age(text []byte) {
	age, size := readNumber(trimLeft(text)), readNumber(following(text, ":"))
	if age.value >= 1 && age.value <= maxAge && contains(text, "bytes") {
		t := s.emit(tokenAge)
		t.indent, t.sizes.after = uint8(age.value), float32(size.value)
	}
}

func (s *scanner) fact(name string, value []byte) {
	if len(value) > 0 {
		s.emitText(tokenFact, value).word = s.vocabulary.word([]byte(name))
	}
}

// startUp reads what a JVM says of itself.
func (s *scanner) startUp(text []byte) bool {
	switch string(text) {
	case "Using G1", "Using Serial", "Using Parallel", "Using Concurrent Mark Sweep", "Using The Z Garbage Collector",
		"Using Shenandoah", "Initializing The Z Garbage Collector":
		s.emitWord(tokenStart, text)
		return true
	}
	if s.decor.present && startsAny(text, "Min heap equals to max heap", "Heuristics ergonomically sets", "CardTable entry size:", "Heap region size:") {
		s.emitWord(tokenStart, nil)
	}
	if starts(text, "-XX:") && contains(text, " -XX:") {
		s.fact(factFlags, text)
		return true
	}
	name, value, _ := bytes.Cut(text, []byte(": "))
	switch string(name) {
	case "CommandLine flags", "jvm_args":
		s.fact(factFlags, value)
	case "Heap region size", factRegionSize:
		s.fact(factRegionSize, value)
	case factVersion, "CPUs", "Memory", "Large Page Support", "NUMA Support", "Compressed Oops", "Pre-touch", "Periodic GC",
		"Heap Min Capacity", "Heap Initial Capacity", "Heap Max Capacity", "Min Capacity", "Initial Capacity", "Max Capacity",
		"Parallel Workers", "Concurrent Workers", "Concurrent Refinement Workers", "Heuristics":
		// A program might print these too. Undecorated, only their shapes speak for them.
		if !s.decor.present && !ends(value, "(release)") && !contains(value, "k page") && !starts(name, "Heap ") && !ends(name, "Workers") {
			return false
		}
		s.fact(string(name), value)
	default:
		return false
	}
	return true
}

// heapBlock takes what is of use from the description of the heap that is printed around pauses and at exit.
func (s *scanner) heapBlock(text []byte) bool {
	switch {
	case starts(text, "region size "):
		s.fact(factRegionSize, text[len("region size "):])
	case starts(text, "garbage-first heap"):
		s.emitWord(tokenCollector, text[:len("garbage-first")])
	default:
		return false
	}
	return true
}

func (s *scanner) summary(text []byte) bool {
	if !startsAny(text, "ALL PAUSES", "(num =", "[std. dev =", "Young GC Pauses:", "Mixed GC Pauses:") && !contains(text, " s (avg =") {
		return false
	}
	s.emitText(tokenSummary, text)
	s.complete = ends(text, ")") || ends(text, "]")
	return true
}
