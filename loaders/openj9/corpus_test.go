package openj9

import (
	"bytes"
	"encoding/csv"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
)

func public(t testing.TB, name string) string {
	path := corpus.Path(t, "openj9/"+name)
	if strings.HasSuffix(name, ".gz") {
		return string(corpus.Gunzip(t, path))
	}
	return string(corpus.Read(t, path))
}

func TestPublicLogs(t *testing.T) {
	reader := csv.NewReader(bytes.NewReader(corpus.Read(t, corpus.Path(t, "openj9/expected.tsv"))))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	losses := map[string]int{
		"r26-cut-in-a-pause.log.gz": 2, "r26-percolate-no-header.log": 2, "balanced-stitched.log": 4,
		"old-gencon.log.gz": 1, "old-optavgpause.log": 1,
	}
	for _, row := range rows[1:] {
		name, policy, want := row[0], row[3], strings.Join(row[4:], " ")
		t.Run(name, func(t *testing.T) {
			trace := load(t, public(t, name))
			if got := pauseFigures(trace); got != want {
				t.Errorf("got the pauses %s, want %s", got, want)
			}
			if policy != "unstated" && trace.Runtime[1] != policy {
				t.Errorf("got the runtime %v, want %s", trace.Runtime, policy)
			}
			if got := model.Losses(trace.Notices); len(got) != losses[name] {
				t.Errorf("got the losses %v, want %d", got, losses[name])
			}
			useAll(t, trace)
		})
	}
}

// The JVM counts allocation by itself, which the sizes of the heap must add up to.
func TestAllocationAgreesWithTheJVMsOwnCount(t *testing.T) {
	counted := regexp.MustCompile(`<allocation-stats totalBytes="(\d+)"`)
	for _, name := range []string{
		"openj9-gencon.log", "openj9-gencon-concurrent.log", "r28-gencon.log.gz", "r26-long-pauses.log.gz",
		"r26-system-gc.log.gz",
	} {
		text := public(t, name)
		want := 0.0
		for _, match := range counted.FindAllStringSubmatch(text, -1) {
			amount, _ := strconv.ParseFloat(match[1], 64)
			want += amount
		}
		trace := load(t, text)
		got := trace.Memory(model.Everything()).AllocationRate.Number * trace.Duration.Seconds()
		if math.Abs(got/want-1) > 0.02 {
			t.Errorf("%s: got %s allocated, want %s within 2%%", name, model.Bytes(got), model.Bytes(want))
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	text := public(b, "r26-cut-in-a-pause.log.gz")
	data := []byte(text)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Format().Bytes(b.Context(), data); err != nil {
			b.Fatal(err)
		}
	}
}
