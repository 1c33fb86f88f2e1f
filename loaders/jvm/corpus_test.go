package jvm

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/corpus"
	"fermata/model"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data := corpus.Read(t, path)
	if !strings.HasSuffix(path, ".gz") {
		return data
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(reader)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func load[T string | []byte](t testing.TB, log T) *model.Trace {
	t.Helper()
	if !detect([]byte(log)) {
		t.Fatal("not detected as a GC log")
	}
	trace, err := Format().Bytes(t.Context(), []byte(log))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// totals is what every reading of one log must agree on.
type totals struct {
	count, full, failed int
	total, longest      model.Time
}

func totalsOf(trace *model.Trace) (sum totals) {
	for i := range trace.Pauses.Len() {
		length, kind := trace.Pauses.LengthAt(i), trace.Pauses.KindAt(i)
		sum.count, sum.total, sum.longest = sum.count+1, sum.total+length, max(sum.longest, length)
		if kind.Full {
			sum.full++
		}
		if kind.Failure != "" {
			sum.failed++
		}
	}
	return sum
}

func figuresOf(t testing.TB, trace *model.Trace) *figures {
	t.Helper()
	f, err := trace.Figures(t.Context(), model.Everything())
	if err != nil {
		t.Fatal(err)
	}
	return f.(*figures)
}

func findingsOf(t testing.TB, trace *model.Trace) map[string]model.Finding {
	t.Helper()
	byID := map[string]model.Finding{}
	for _, rule := range trace.Rules {
		findings, err := rule(t.Context(), model.Everything(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range findings {
			byID[finding.ID] = finding
		}
	}
	return byID
}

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
			for i, figure := range []float64{float64(got.count), float64(got.full), got.total.Seconds() * 1000, got.longest.Seconds() * 1000} {
				if expected, _ := strconv.ParseFloat(want[2+i], 64); math.Abs(figure-expected) > 0.002 {
					t.Errorf("column %d is %.3f, want %s", 3+i, figure, want[2+i])
				}
			}
		})
	}
}
