package openj9

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

func TestAStopIsThePauseAndTheWaitForTheLastThread(t *testing.T) {
	trace := load(t, compose(morning).add(scavenge()).String())
	const ms = model.Millisecond
	stop := trace.Stops.At(0)
	if want := (model.StopParts{GC: 10 * ms, Sync: ms}); stop.Parts != want || stop.From != 999*ms {
		t.Errorf("got %+v, want %+v from 999 ms", stop, want)
	}
	shown := useAll(t, trace)
	for _, want := range []string{"worker & co", "228 MiB › 108 MiB", "Mark", "2026-03-04 10:00:00"} {
		if !strings.Contains(shown, want) {
			t.Errorf("got %s, want %q in it", shown, want)
		}
	}
	if want := []string{"OpenJ9", "gencon"}; !slices.Equal(trace.Runtime, want) {
		t.Errorf("got %v, want %v", trace.Runtime, want)
	}
}

func TestSecretsAreWithheldUnlessAskedFor(t *testing.T) {
	text := compose(morning).add(scavenge()).String()
	for _, reveal := range []bool{false, true} {
		d := newDecoder(strings.NewReader(text))
		d.SetSecrets(secret.Policy{Reveal: reveal})
		if err := d.Advance(t.Context(), int64(len(text)), true); err != nil {
			t.Fatal(err)
		}
		if shown := useAll(t, d.Snapshot()); strings.Contains(shown, "hunter2") != reveal {
			t.Errorf("got %s, want the secret in it: %v", shown, reveal)
		}
	}
}

func eachLine(text string, rewrite func(string) string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, rewrite(strings.TrimSuffix(line, "\n")))
	}
	return strings.Join(lines, "")
}

func TestUntidyLogsReadAsTheCleanOne(t *testing.T) {
	clean := compose(morning).repeat(200, scavenge()).String()
	prefixed := func(prefix string) string { return eachLine(clean, func(l string) string { return prefix + l + "\n" }) }
	middle := strings.Index(clean[len(clean)/2:], "<exclusive-start") + len(clean)/2
	want := load(t, clean)
	for name, text := range map[string]string{
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"decimal commas": regexp.MustCompile(`(ms="\d+)\.`).ReplaceAllString(clean, "$1,"),
		"CRI":            prefixed("2026-03-04T10:00:00.123456789Z stderr F "),
		"Compose":        prefixed("web-1  | "),
		"syslog":         prefixed("Mar  4 10:00:00 host java[12]: "),
		"output":         prefixed("if a < b <!-- \"odd <af> <time> <sys x\nno newline"),
		"Docker": eachLine(clean, func(line string) string {
			quoted, _ := json.Marshal(line + "\n")
			return `{"log":` + string(quoted) + `,"stream":"stderr","time":"2026-03-04T10:00:00Z"}` + "\n"
		}),
		"twice":   clean + clean,
		"overlap": clean + clean[middle:],
	} {
		got := load(t, text)
		if !detect([]byte(text)) || pauseFigures(got) != pauseFigures(want) || got.Duration != want.Duration ||
			len(got.Runs) != 1 || len(model.Losses(got.Notices)) > 0 {
			t.Errorf("%s: got %s over %s with %v, want %s over %s with no loss",
				name, pauseFigures(got), got.Duration, got.Notices, pauseFigures(want), want.Duration)
		}
		useAll(t, got)
	}
}

func TestWhateverIsCutOutGivesANotice(t *testing.T) {
	for _, clean := range []string{compose(morning).repeat(4, scavenge()).String(), oldLog(4)} {
		lines := slices.Collect(strings.Lines(clean))
		// Whole pauses that are cut off the end leave no sign, so the last one's collection stays.
		last := strings.Count(clean[:strings.LastIndex(clean, "<gc")], "\n")
		for from := range lines {
			for to := from + 1; to <= last; to++ {
				text := strings.Join(slices.Concat(lines[:from], lines[to:]), "")
				trace, err := Format().Bytes(t.Context(), []byte(text))
				if err == nil && trace.Pauses.Len() != 4 && len(model.Losses(trace.Notices)) == 0 {
					t.Fatalf("without lines %d to %d: got %d pauses and no notice, want 4 or one", from+1, to, trace.Pauses.Len())
				}
			}
		}
	}
}

func TestALogThatIsCutShortCountsOnlyWholePauses(t *testing.T) {
	clean := compose(morning).repeat(2, scavenge()).String()
	first := strings.LastIndex(clean, "<exclusive-start") + len("<exclusive-start")
	for end := first; end < strings.LastIndex(clean, `"`); end++ {
		trace := load(t, clean[:end])
		if trace.Pauses.Len() != 1 || len(model.Losses(trace.Notices)) != 1 {
			t.Fatalf("cut at %d: got %s and %v, want one pause and one notice", end, pauseFigures(trace), trace.Notices)
		}
	}
}

func TestRestartsClocksAndSeveralJVMs(t *testing.T) {
	first := compose(morning).repeat(3, scavenge()).String()
	setBack := compose(morning).repeat(3, scavenge())
	setBack.now, setBack.last = setBack.now.Add(-time.Hour), setBack.last.Add(-time.Hour)
	for name, test := range map[string]struct {
		text, notice string
		runs, losses int
	}{
		"restart":      {first + compose("2026-03-05 10:00:00").repeat(3, scavenge()).String(), "", 2, 0},
		"side by side": {first + compose("2026-03-04 09:59:59").repeat(3, scavenge()).String(), "ran before", 2, 0},
		"clock set":    {setBack.repeat(3, scavenge()).String(), "jump by 1 h", 1, 0},
	} {
		trace := load(t, test.text)
		if trace.Pauses.Len() != 6 || trace.Duration != 6060*model.Millisecond || len(trace.Runs) != test.runs ||
			len(model.Losses(trace.Notices)) != test.losses || !strings.Contains(fmt.Sprint(trace.Notices), test.notice) {
			t.Errorf("%s: got %s over %s in %d runs with %v, want 6 pauses over 6.06 s in %d with %q",
				name, pauseFigures(trace), trace.Duration, len(trace.Runs), trace.Notices, test.runs, test.notice)
		}
	}
	mixed := load(t, eachLine(first, func(line string) string { return "a-1 | " + line + "\nb-1 | " + line + "\n" }))
	if len(model.Losses(mixed.Notices)) == 0 {
		t.Errorf("got %v for the mixed lines of two JVMs, want a loss", mixed.Notices)
	}
}

func TestGrowingInputGivesTheSameTrace(t *testing.T) {
	text := compose(morning).repeat(5, scavenge()).String() + oldLog(3)
	d := newDecoder(strings.NewReader(text))
	for size := 0; size <= len(text); size++ {
		if err := d.Advance(t.Context(), int64(size), size == len(text)); err != nil {
			t.Fatal(err)
		}
		if size%500 == 0 {
			useAll(t, d.Snapshot())
		}
	}
	got, want := d.Snapshot(), load(t, text)
	if pauseFigures(got) != pauseFigures(want) || !slices.Equal(got.Runs, want.Runs) || got.EventCount != want.EventCount {
		t.Errorf("got %s in %v, want %s in %v", pauseFigures(got), got.Runs, pauseFigures(want), want.Runs)
	}
}

// oldLog has a scavenge of 20 ms every 300 ms.
func oldLog(count int) string {
	text := "<verbosegc version=\"20120928_AA\">\n<initialized>\n</initialized>\n"
	for i := range count {
		text += fmt.Sprintf(`<af type="nursery" id="%d" timestamp="Mar 04 11:00:%02d 2026" intervalms="280.000">
  <time exclusiveaccessms="0.018" lastthreadtid="0x50C100" />
  <gc type="scavenger" id="%[1]d" totalid="%[1]d">
    <time totalms="19.000" />
  </gc>
  <time totalms="20.000" />
</af>
`, i+1, 300*i/1000)
	}
	return text
}

func TestOldPausesArePlacedWithinTheirSecond(t *testing.T) {
	trace := load(t, oldLog(8))
	for i := range 8 {
		if got, want := trace.Pauses.StartAt(i), model.Time(i)*300*model.Millisecond; got != want {
			t.Errorf("pause %d: got %s, want %s", i, got, want)
		}
	}
}

const (
	metronomeLog = `<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="abc">
<initialized id="1" timestamp="2026-03-04T10:00:00.000">
  <attribute name="gcPolicy" value="-Xgcpolicy:metronome" />
  <attribute name="maxHeapSize" value="0x4000000" />
</initialized>
<cycle-start id="6" type="global" contextid="0" timestamp="2026-03-04T10:00:01.500" />
<gc-op id="8" type="heartbeat" contextid="6" timestamp="2026-03-04T10:00:02.500">
  <quanta quantumCount="40" quantumType="mark" minTimeMs="0.900" meanTimeMs="3.000" maxTimeMs="3.400" />
</gc-op>
`
	synchronous = `<gc-op id="9" type="syncgc" timems="2400.000" contextid="6" timestamp="2026-03-04T10:00:03.500">
  <syncgc-info reason="out of memory" exclusiveaccessTimeMs="0.1" />
  <free-mem-delta type="heap" bytesBefore="0" bytesAfter="4194304" />
</gc-op>
`
)

func TestMetronomesQuantaGetNoPositionsAndNoAllClear(t *testing.T) {
	for text, want := range map[string]string{
		metronomeLog: "0 0.000 0.000", metronomeLog + synchronous: "1 2400.000 2400.000",
	} {
		trace := load(t, text)
		useAll(t, trace)
		if got := pauseFigures(trace); got != want || (trace.Stops == nil) != (text == metronomeLog) {
			t.Errorf("got the pauses %s and the stops %v, want %s", got, trace.Stops, want)
		}
		const notice = "40 took 120 ms in all and 3.40 ms at most"
		if losses := model.Losses(trace.Notices); len(losses) != 1 || !strings.Contains(losses[0].Message, notice) {
			t.Errorf("got %v, want one loss with %q", losses, notice)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(compose(morning).repeat(2, scavenge()).String())
	f.Add(oldLog(3))
	f.Add(metronomeLog + synchronous)
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := Format().Bytes(t.Context(), []byte(text))
		if err == nil {
			useAll(t, trace)
		}
		half := io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)/2))
		if _, err := join([]*io.SectionReader{half, half}); err != nil {
			t.Fatal(err)
		}
	})
}

// Stretches of lines from different logs put the builder in states that changes to single bytes seldom reach.
func TestSplicedLogs(t *testing.T) {
	global := scavenge()
	global.kind = typeGlobal
	logs := compose(morning).repeat(3, scavenge()).add(global).String() + oldLog(3) + metronomeLog + synchronous +
		compose("2025-01-01 00:00:00").repeat(2, global).String()
	lines := slices.Collect(strings.Lines(logs))
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var text []byte
		for range 8 {
			from := random.IntN(len(lines))
			text = append(text, strings.Join(lines[from:min(from+random.IntN(30), len(lines))], "")...)
		}
		for i, c := range text {
			if scan.IsDigit(c) && random.IntN(100) == 0 {
				text[i] = byte('0' + random.IntN(10))
			}
		}
		if trace, err := Format().Bytes(t.Context(), text); err == nil {
			useAll(t, trace)
		}
	}
}
