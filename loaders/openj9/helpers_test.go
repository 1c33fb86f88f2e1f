package openj9

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"fermata/model"
	"fermata/model/analysis"
)

// composer writes a gencon log in the layout of real ones, with a nursery of 256 MiB in a heap of 1 GiB.
type composer struct {
	strings.Builder
	id        int
	now, last time.Time
}

func compose(start string) *composer {
	c := &composer{id: 1}
	c.now, _ = time.Parse(time.DateTime, start)
	c.last = c.now
	c.line(`<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="abc_CMPRSS">`)
	c.line(`<initialized id="1" timestamp="%s">`, c.stamp())
	c.line(`  <attribute name="gcPolicy" value="-Xgcpolicy:gencon" />`)
	c.line(`  <attribute name="maxHeapSize" value="0x40000000" />`)
	for _, argument := range []string{
		"-Ddb.url=one hunter2", "-Xdump:tool:exec=curl hunter2", "-javaagent:a.jar=hunter2", "-Xmx1g", "-XX:+UseG1GC",
	} {
		c.line(`    <vmarg name="%s" />`, argument)
	}
	c.line(`</initialized>`)
	return c
}

func (c *composer) line(format string, arguments ...any) {
	_, _ = fmt.Fprintf(c, format+"\n", arguments...)
}

func (c *composer) stamp() string { return c.now.Format("2006-01-02T15:04:05.000") }

func (c *composer) next() int {
	c.id++
	return c.id
}

// pause is in milliseconds and MiB.
type pause struct {
	after, length, reach, oldBefore, oldAfter int
	aside                                     int // more time in the pause, after the collection
	kind, trigger                             string
}

func scavenge() pause {
	return pause{after: 1000, length: 10, reach: 1, oldBefore: 100, oldAfter: 100, kind: "scavenge", trigger: "af-start"}
}

func (c *composer) add(p pause) *composer {
	c.now = c.now.Add(time.Duration(p.after) * time.Millisecond)
	c.line(`<exclusive-start id="%d" timestamp="%s" intervalms="%d.000">`,
		c.next(), c.stamp(), c.now.Sub(c.last).Milliseconds())
	c.last = c.now
	c.line(`  <response-info timems="%d.000" threads="2" lastname="worker &amp; co" />`, p.reach)
	c.line(`</exclusive-start>`)
	c.line(`<%s id="%d" timestamp="%s" />`, p.trigger, c.next(), c.stamp())
	c.line(`<gc-start id="%d" type="%s" timestamp="%s">`, c.next(), p.kind, c.stamp())
	c.memory(128, p.oldBefore)
	c.now = c.now.Add(time.Duration(p.length) * time.Millisecond)
	c.line(`<gc-op id="%d" type="mark" timems="%d.500" timestamp="%s" />`, c.next(), p.length-1, c.stamp())
	c.memory(50, p.oldAfter) // as the JVM writes before it compacts
	c.line(`<gc-end id="%d" type="%s" durationms="%d.000" usertimems="%[3]d.000" systemtimems="0.000" timestamp="%s">`,
		c.next(), p.kind, p.length, c.stamp())
	c.memory(8, p.oldAfter)
	c.now = c.now.Add(time.Duration(p.aside) * time.Millisecond)
	c.line(`<exclusive-end id="%d" timestamp="%s" durationms="%d.000" />`, c.next(), c.stamp(), p.length+p.aside)
	return c
}

func (c *composer) repeat(count int, p pause) *composer {
	for range count {
		c.add(p)
	}
	return c
}

func (c *composer) memory(young, old int) {
	const mb = 1 << 20
	c.line(`  <mem-info id="%d" free="%d" total="%d">`, c.next(), (896-young-old)*mb, 1024*mb)
	c.line(`    <mem type="nursery" free="%d" total="%d">`, (128-young)*mb, 256*mb)
	c.line(`      <mem type="survivor" free="0" total="%d" />`, 128*mb)
	c.line(`    <mem type="tenure" free="%d" total="%d">`, (768-old)*mb, 768*mb)
}

const morning = "2026-03-04 10:00:00"

func load(t testing.TB, text string) *model.Trace {
	t.Helper()
	trace, err := Format().Bytes(t.Context(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// pauseFigures gives the count, the total and the longest, in milliseconds.
func pauseFigures(trace *model.Trace) string {
	var total, longest model.Time
	for i := range trace.Pauses.Len() {
		total += trace.Pauses.LengthAt(i)
		longest = max(longest, trace.Pauses.LengthAt(i))
	}
	return fmt.Sprintf("%d %.3f %.3f", trace.Pauses.Len(), 1000*total.Seconds(), 1000*longest.Seconds())
}

func findingsOf(t testing.TB, trace *model.Trace) []model.Finding {
	findings, err := analysis.Findings(t.Context(), trace, model.Everything(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// useAll returns all the text that a trace can show, and checks what must hold of any.
func useAll(t testing.TB, trace *model.Trace) string {
	var shown strings.Builder
	show := func(value any, err error) {
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&shown, value)
	}
	show(trace.Flags, nil)
	show(analysis.Summary(t.Context(), trace, model.Everything()))
	for _, sheet := range trace.Sheets {
		if sheet.Facts != nil {
			show(sheet.Facts(t.Context(), model.Everything()))
		} else {
			show(sheet.Table(t.Context(), model.Everything()))
		}
	}
	for i := range min(trace.Pauses.Len(), 20) {
		show(trace.DescribePause(t.Context(), trace.Pauses.At(i)))
		show(trace.DescribeStop(t.Context(), trace.Stops.List.At(i)))
	}
	if trace.Pauses != nil && (trace.Pauses.Overlaps() || trace.Pauses.End() > trace.Duration) {
		t.Fatalf("got pauses that overlap or end at %d; want them apart, and within %d", trace.Pauses.End(), trace.Duration)
	}
	var count int64
	var latest model.Time
	show("", trace.Events.Scan(t.Context(), nil, func(event *model.Event) {
		if event.Time < latest {
			t.Fatalf("got a line at %d, want none before %d", event.Time, latest)
		}
		count++
		latest = event.Time
		show(string(trace.Events.Codec.Describe(nil, *event)), nil)
	}))
	if count != trace.EventCount {
		t.Fatalf("got %d lines, want %d", count, trace.EventCount)
	}
	for _, finding := range findingsOf(t, trace) {
		advice := fmt.Sprint(finding.Headline, finding.Detail, finding.Flags)
		for _, word := range []string{"-XX:", "-Xlog", "G1", "CMS", "NaN"} {
			if strings.Contains(advice, word) {
				t.Fatalf("got the advice %s, want none with %s", advice, word)
			}
		}
	}
	return shown.String()
}
