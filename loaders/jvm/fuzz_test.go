package jvm

import (
	"math/rand/v2"
	"strings"
	"testing"

	"fermata/loaders/jvm/scan"
)

func FuzzLog(f *testing.F) {
	for _, name := range []string{"8-g1", "8-cms", "8-g1-plain", "11-serial", "21-g1", "25-zgc", "25-shenandoah"} {
		log := fromLine(recording(f, name), 18)
		f.Add([]byte(log[:min(len(log), 2500)]))
		f.Add([]byte(log[max(len(log)-2500, 0):]))
	}
	for _, rewrite := range wrappers() {
		f.Add([]byte(eachLine(snippets()[0].log, rewrite)))
	}
	for _, snippet := range snippets() {
		f.Add([]byte(snippet.log))
	}
	f.Fuzz(survive)
}

// survive reads anything at all, and checks what must hold even of nonsense.
func survive(t *testing.T, data []byte) {
	scan.Detect(data)
	trace, err := Format().Bytes(t.Context(), data)
	if trace == nil {
		if err == nil {
			t.Fatalf("got neither a trace nor an error for\n%s", data)
		}
		return
	}
	render(t, trace)
	for _, event := range events(t, trace) {
		trace.Events.Codec.Describe(nil, event)
	}
	if trace.Duration < 0 || trace.Pauses.Len() > 0 && trace.Pauses.End() > trace.Duration {
		t.Fatalf("the axis ends at %d, the pauses at %d, in\n%s; want the pauses within the axis",
			trace.Duration, trace.Pauses.End(), data)
	}
	for _, finding := range findingsOf(t, trace) {
		if strings.Contains(finding.Headline+finding.Detail, "NaN") || finding.Cost < 0 {
			t.Fatalf("got %+v in\n%s; want no NaN and no negative cost", finding, data)
		}
	}
	joined(t, string(data[len(data)/2:]), string(data[:len(data)/2]))
}

// Stretches of lines from different logs put the builder in states that changes to single bytes seldom reach.
func TestSplicedLogs(t *testing.T) {
	var logs [][]string
	for _, name := range []string{
		"8-g1", "8-cms", "8-g1-plain", "11-serial", "11-serial-plain", "11-cms", "21-g1-decorated", "25-zgc", "25-shenandoah",
	} {
		logs = append(logs, strings.SplitAfter(recording(t, name), "\n"))
	}
	for _, snippet := range snippets() {
		logs = append(logs, strings.SplitAfter(snippet.log, "\n"))
	}
	random := rand.New(rand.NewPCG(9, 10))
	for range 300 {
		var data []byte
		for lines := logs[0]; len(data) < 3000; {
			if random.IntN(3) == 0 {
				lines = logs[random.IntN(len(logs))]
			}
			from := random.IntN(len(lines))
			stretch := strings.Join(lines[from:min(from+1+random.IntN(12), len(lines))], "")
			switch at := random.IntN(len(stretch) + 1); random.IntN(8) {
			case 0:
				stretch = stretch[:at]
			case 1:
				stretch = stretch[:at] + "999999999"[random.IntN(9):] + stretch[at:]
			}
			data = append(data, stretch...)
		}
		survive(t, data)
	}
}
