package jvm

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestCorpus(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(corpus.Read(t, corpus.Path(t, "jvm/expected.tsv")))), "\n")[1:]
	for _, row := range rows {
		want := strings.Split(row, "\t")
		t.Run(want[0], func(t *testing.T) {
			trace := load(t, readFile(t, corpus.Path(t, "jvm/"+want[0])))
			got := totalsOf(trace)
			if collector := figuresOf(t, trace).Collector; string(collector) != want[1] {
				t.Errorf("collector %q, want %s", collector, want[1])
			}
			for i, figure := range []float64{
				float64(got.count), float64(got.full), got.total.Seconds() * 1000, got.longest.Seconds() * 1000,
			} {
				if expected, _ := strconv.ParseFloat(want[2+i], 64); math.Abs(figure-expected) > 0.002 {
					t.Errorf("column %d is %.3f, want %s", 3+i, figure, want[2+i])
				}
			}
		})
	}
}

func TestCorpusRotation(t *testing.T) {
	folder := corpus.Path(t, "jvm/g1/gctoolkit/rotating_directory/")
	trace := load(t, joined(t, string(readFile(t, folder+"/gc.log.1.current")), string(readFile(t, folder+"/gc.log.0"))))
	if got := totalsOf(trace); got.count != 2373+897 || len(trace.Runs) != 1 || len(trace.Notices) > 0 {
		t.Errorf("got %d pauses in %d runs; notices %q; want 3270 pauses in one run, with no notice",
			got.count, len(trace.Runs), noticesOf(trace))
	}
}
