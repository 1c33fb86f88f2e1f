package jvm

import (
	"fmt"

	"fermata/loaders/jvm/precheck"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// problems collects what is wrong with a log.
type problems struct {
	notices  model.Notices
	latest   model.Notice
	counts   scan.LineCounts
	repeated lineCount // pauses that were logged twice
	dropped  lineCount // lines that asynchronous logging lost
	skipped  lineCount // lines of an overlap
	torn     lineCount // lines about regions
}

// lineCount counts a problem that gets one notice however often it happens, at the first line or offset that has it.
type lineCount struct{ count, first int64 }

func (t *lineCount) add(count, place int64) {
	if t.count == 0 || place < t.first {
		t.first = place
	}
	t.count += count
}

// say gives the message for one, or that for many after their number.
func (t *lineCount) say(one, many string) string {
	if t.count == 1 {
		return one
	}
	return model.Count(t.count).String() + " " + many
}

const unendedPause = "a pause has no end, so it is not counted"

func (p *problems) notice(line int64, format string, arguments ...any) {
	notice := model.Notice{Message: fmt.Sprintf(format, arguments...), Line: line}
	if notice != p.latest { // each bracket that a line closes can bring the same one
		p.notices.Add(notice)
	}
	p.latest = notice
}

// isAbsurd reports, with a notice, a duration that would push all that follows it off the axis.
func (p *problems) isAbsurd(length model.Time, line int64) bool {
	if length > precheck.AbsurdTime {
		p.notice(line, "a duration of over a year must be damaged, so it is not counted")
	}
	return length > precheck.AbsurdTime
}

// allNotices adds those that count things to those that were given one by one.
func (p *problems) allNotices() []model.Notice {
	list := p.notices.List()
	add := func(t lineCount, harmless bool, one, many string) {
		if t.count > 0 {
			list = append(list, model.Notice{Message: t.say(one, many), Line: t.first, Harmless: harmless})
		}
	}
	const lowerBound = "lost by asynchronous logging, so counts and totals are a lower bound"
	add(p.dropped, false, "a line was "+lowerBound, "lines were "+lowerBound)
	add(p.repeated, true, "a pause is logged twice, and counts once", "pauses from here on are logged twice, and count once")
	add(p.skipped, true, "a line is logged twice, and counts once", "lines from here on are logged twice, and count once")
	add(p.torn, true, "a line about a region is damaged, and is left out of the heap map",
		"lines about regions are damaged, and are left out of the heap map")
	if !p.counts.Bare {
		add(lineCount{p.counts.Foreign, p.counts.FirstForeign}, true,
			"a line that is not the JVM's was skipped", "lines from here on are not the JVM's, and were skipped")
	}
	return list
}
