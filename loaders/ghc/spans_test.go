package ghc

import (
	"fmt"
	"strings"
	"testing"

	"fermata/loaders/eventlog"
	"fermata/model"
)

func spanText(t *testing.T, trace *model.Trace) string {
	t.Helper()
	spans, err := trace.Spans.Get(t.Context())
	check(t, err)
	var text strings.Builder
	for i, span := range spans.In(model.Everything()) {
		fmt.Fprintf(&text, "%s %d-%d\n", spans.KindAt(i).Name, span.From, span.To)
	}
	return text.String()
}

func TestSpanConventions(t *testing.T) {
	for _, c := range []struct{ messages, want string }{
		{"START a|START b|STOP b|STOP a", "a 1-4\nb 2-3\n"},
		{"START 1 request|START 2 request|STOP 1 request|STOP 2 request", "request 1-3\nrequest 2-4\n"},
		{"START a|START a|STOP a|STOP a|STOP a", "a 1-4\n"},
		{"STOP a|START never|START 0 a|STOP a", "a 3-4\n"},
		{"START 42|STOP 42|START 3d view|STOP 3d view|STARTED x|STOP x", "42 1-2\n3d view 3-4\n"},
		{"START -3 a|START 3  a|STOP -3 a|STOP 3 a|START - b|STOP - b", "a 1-3\na 2-4\n- b 5-6\n"},
		{"START \xfe|START \xff|STOP \xfe|STOP \xff", "\uFFFD 1-3\n\uFFFD 2-4\n"},
		{"ot2 begin span 7 get /é|ot2 set tag 7 k v|ot2 begin span 8 db|ot2 end span 8|ot2 end span 7|ot2 end span x",
			"get /é 1-5\ndb 3-4\n"},
	} {
		// With padding the messages are few enough to stay in memory, and without it they are read again.
		for _, padding := range []int{0, 200} {
			b := newLog(nil).on(0)
			for range padding {
				b.add(1, eventlog.SparkCreate)
			}
			for i, message := range strings.Split(c.messages, "|") {
				b.add(model.Time(i+1), eventlog.UserMsg, message)
			}
			equal(t, c.messages, spanText(t, load(t, b.bytes())), c.want)
		}
	}
}

func TestBinarySpanThatEndsEarlierInTheFile(t *testing.T) {
	const serial = "\x09\x00\x00\x00\x00\x00\x00\x00"
	b := newLog(nil).on(1).add(50, eventlog.UserBinaryMsg, "OT\x03\x02"+serial).
		on(0).add(10, eventlog.UserBinaryMsg, "OT\x03\x01"+serial+"query").add(20, eventlog.UserBinaryMsg, "OT\x03\x06"+serial+serial)
	equal(t, "spans", spanText(t, load(t, b.bytes())), "query 10-50\n")
}

func TestSpansBehindAnOpenOneKeepTheirOrder(t *testing.T) {
	const count = 10_000
	b := newLog(nil).on(0).add(1, eventlog.UserMsg, "START never").add(2, eventlog.UserMsg, "START all")
	want := fmt.Sprintf("all 2-%d\n", 10*count+10)
	for i := range model.Time(count) {
		b.add(10*i+10, eventlog.UserMsg, fmt.Sprintf("START %d step", i)).add(10*i+15, eventlog.UserMsg, fmt.Sprintf("STOP %d step", i))
		want += fmt.Sprintf("step %d-%d\n", 10*i+10, 10*i+15)
	}
	equal(t, "spans", spanText(t, load(t, b.add(10*count+10, eventlog.UserMsg, "STOP all").bytes())) == want, true)
}

func TestTelemetrySpansShowTheirParentsAndTags(t *testing.T) {
	const one, two, id = "\x01\x00\x00\x00\x00\x00\x00\x00", "\x02\x00\x00\x00\x00\x00\x00\x00", "\xcd\xab\x00\x00\x00\x00\x00\x00"
	const lengths = "\x03\x00\x00\x00\x08\x00\x00\x00"
	for kind, messages := range map[eventlog.ID][]string{
		eventlog.UserMsg: {
			"ot2 begin span 1 get", "ot2 begin span 2 db", "ot2 set tag 2 sql select é", "ot2 set tag 1 sql select 1",
			"ot2 set parent 2 01 000000000000abcd", "ot2 add event 2 log too slow", "ot2 end span 2", "ot2 end span 1",
		},
		eventlog.UserBinaryMsg: {
			"OT\x03\x01" + one + "get", "OT\x03\x01" + two + "db", "OT\x03\x03" + two + lengths + "sqlselect é",
			"OT\x03\x03" + one + lengths + "sqlselect 1",
			"OT\x03\x05" + two + id + one, "OT\x03\x04" + two + lengths + "logtoo slow", "OT\x03\x02" + two, "OT\x03\x02" + one,
		},
	} {
		b := newLog(nil).on(0).add(1, eventlog.RunThread, 7)
		for i, message := range messages {
			b.add(model.Time(i+2), kind, message)
		}
		trace := load(t, b.bytes())
		spans, err := trace.Spans.Get(t.Context())
		check(t, err)
		sections, err := trace.DescribeSpan(t.Context(), spans.At(1))
		check(t, err)
		equal(t, kind.Name(), sectionText(sections),
			"On=Cap 0\nBy=thread 7\nInside=get\nsql=select é\nParent's span ID=000000000000abcd\nEvent log=too slow\n")
	}
}

func TestSlowestRequestOfTheServer(t *testing.T) {
	text := spanText(t, load(t, fromCorpus(t, "recorded/Server")))
	equal(t, "requests", strings.Count(text, "request "), 600)
	mentions(t, text, "request 134908291-")
}

func TestManySpansCanBeOpenAtOnce(t *testing.T) {
	const count = 1000
	b := newLog(nil).on(0)
	for i := range model.Time(count) {
		b.add(1+i, eventlog.UserMsg, fmt.Sprintf("START %d job", i))
	}
	for i := range model.Time(count) {
		b.add(1+count+i, eventlog.UserMsg, fmt.Sprintf("STOP %d job", i))
	}
	spans, err := load(t, b.bytes()).Spans.Get(t.Context())
	check(t, err)
	equal(t, "spans", spans.Len(), count)
	for i := range spans.Len() {
		equal(t, "length", spans.LengthAt(i), count)
	}
}
