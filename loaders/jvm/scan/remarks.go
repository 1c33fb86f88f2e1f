package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// Facts that the builder acts on, as well as showing them.
const (
	FactFlags         = "Flags"
	FactRegionSize    = "Heap Region Size"
	FactPauseTarget   = "Pause target"
	FactHumongousSize = "Humongous object"
)

// remark reads the lines that stand alone and look alike in both formats, and reports whether it knows this one.
func (s *Scanner) remark(line []byte) bool {
	text := TrimLeft(line)
	if len(text) == 0 {
		return false
	}
	switch {
	case Starts(text, `Safepoint "`):
		s.safepoint(text[len(`Safepoint "`):])
	case s.regionLine(text):
	case Starts(text, StoppedLabel):
		s.stopped(text)
	case Starts(text, "Entering safepoint region: "):
		s.emitWord(TokenOperation, text[len("Entering safepoint region: "):])
	case string(text) == "Promotion failed":
		s.emit(TokenTraits).Traits = PromotionFailed
	case Starts(text, thresholdLabel):
		s.threshold(text)
	case Starts(text, ageLabel):
		s.age(text[len(ageLabel):])
	case s.reportLine(text):
	case Starts(text, "MMU target violated:"):
		s.fact(FactPauseTarget, Following(text, "("))
	case startsAny(text, "Humongous region ", "Dead humongous ", "Live humongous ", "Reclaimed humongous "):
		s.fact(FactHumongousSize, Following(text, "object size"))
	case IsDigit(text[0]) && Ends(text, "messages dropped due to async logging"):
		s.emit(TokenDropped).Length = ReadNumber(text).Times(1)
	case s.ID != hotspot.NoID:
		return s.heapBlock(text)
	default:
		return s.startUp(text) || !s.Decor.Certain && s.summary(text) || s.heapBlock(text) && s.Decor.Present
	}
	return true
}

// safepoint reads the one-line form of JDK 13 and later, whose fields come and go.
func (s *Scanner) safepoint(text []byte) {
	name, fields, _ := bytes.Cut(text, []byte(`"`))
	reach := ReadNumber(Following(fields, "Reaching safepoint:"))
	figure := Following(fields[max(len(fields)-len("Total: 1000000000000 ns"), 0):], "Total:")
	if figure == nil {
		figure = Following(fields, "Total:")
	}
	total := ReadNumber(figure)
	if total.Width == 0 || !Starts(TrimLeft(figure[total.Width:]), "ns") {
		return
	}
	t := s.emitWord(TokenSafepoint, name)
	t.Length = total.Times(1)
	t.Sizes.Before = float32(reach.Value)
	s.complete = true
	if reach.Width == 0 {
		t.Sizes.Before = hotspot.Unknown()
	}
}

const StoppedLabel = "Total time for which application threads were stopped:"

func (s *Scanner) stopped(text []byte) {
	text = TrimLeft(text[len(StoppedLabel):])
	total := ReadNumber(text)
	if total.Width == 0 || !Starts(TrimLeft(text[total.Width:]), "seconds") {
		return
	}
	t := s.emit(TokenSafepoint)
	t.Length = total.Times(model.Second)
	t.Sizes.Before = hotspot.Unknown()
	s.complete = Ends(text, "seconds")
	if reach := ReadNumber(Following(text, "took:")); reach.Width > 0 && s.complete {
		t.Sizes.Before = float32(reach.Times(model.Second))
	}
}

const (
	thresholdLabel = "Desired survivor size "
	ageLabel       = "- age "
)

func (s *Scanner) threshold(text []byte) {
	desired := ReadNumber(Following(text, "size"))
	threshold := ReadNumber(Following(text, "new threshold"))
	if most, _ := lastNumber(bytes.TrimSuffix(text, []byte(")"))); threshold.Width > 0 {
		s.emit(TokenThreshold).Sizes = hotspot.Sizes{
			Before: float32(desired.Value), After: float32(threshold.Value), Capacity: float32(most.Value),
		}
	}
}

func (s *Scanner) age(text []byte) {
	age := ReadNumber(TrimLeft(text))
	size := ReadNumber(Following(text, ":"))
	if age.Value >= 1 && age.Value <= hotspot.MaxAge && Contains(text, "bytes") {
		t := s.emit(TokenAge)
		t.Indent = uint8(age.Value)
		t.Sizes.After = float32(size.Value)
	}
}

func (s *Scanner) fact(name string, value []byte) {
	if len(value) > 0 {
		s.emitText(TokenFact, value).Word = s.vocabulary.word([]byte(name))
	}
}

// startUp reads what a JVM says of itself.
func (s *Scanner) startUp(text []byte) bool {
	switch string(text) {
	case "Using G1", "Using Serial", "Using Parallel", "Using Concurrent Mark Sweep", "Using The Z Garbage Collector",
		"Using Shenandoah", "Initializing The Z Garbage Collector":
		s.emitWord(TokenStart, text)
		return true
	}
	if s.Decor.Present && startsAny(text, "Min heap equals to max heap", "Heuristics ergonomically sets",
		"CardTable entry size:", "Heap region size:") {
		s.emitWord(TokenStart, nil)
	}
	if Starts(text, "-XX:") && Contains(text, " -XX:") {
		s.fact(FactFlags, text)
		return true
	}
	name, value, _ := bytes.Cut(text, []byte(": "))
	switch string(name) {
	case "CommandLine flags", "jvm_args":
		s.fact(FactFlags, value)
	case "Heap address": // before JDK 15, nothing else gives the limit
		size, _, _ := bytes.Cut(Following(value, "size: "), []byte(" MB"))
		if len(size) > 0 {
			s.fact("Heap Max Capacity", append(bytes.Clone(size), 'M'))
		}
	case "Heap region size", FactRegionSize:
		s.fact(FactRegionSize, value)
	case hotspot.FactVersion, "CPUs", "Memory", "Large Page Support", "NUMA Support", "Compressed Oops",
		"Pre-touch", "Periodic GC",
		"Heap Min Capacity", "Heap Initial Capacity", "Heap Max Capacity", "Min Capacity", "Initial Capacity", "Max Capacity",
		"Parallel Workers", "Concurrent Workers", "Concurrent Refinement Workers", "Heuristics":
		// A program might print these too. Undecorated, only their shapes speak for them.
		if !s.Decor.Present && !Ends(value, "(release)") && !Contains(value, "k page") && !Starts(name, "Heap ") &&
			!Ends(name, "Workers") {
			return false
		}
		s.fact(string(name), value)
	default:
		return false
	}
	return true
}

// heapBlock takes what is of use from the description of the heap that is printed around pauses and at exit.
func (s *Scanner) heapBlock(text []byte) bool {
	switch {
	case Starts(text, "region size "):
		s.fact(FactRegionSize, text[len("region size "):])
	case Starts(text, "garbage-first heap"):
		s.emitWord(TokenCollector, text[:len("garbage-first")])
	default:
		return false
	}
	return true
}

func (s *Scanner) summary(text []byte) bool {
	if !startsAny(text, "ALL PAUSES", "(num =", "[std. dev =", "Young GC Pauses:", "Mixed GC Pauses:") &&
		!Contains(text, " s (avg =") {
		return false
	}
	s.emitText(TokenSummary, text)
	s.complete = Ends(text, ")") || Ends(text, "]")
	return true
}
