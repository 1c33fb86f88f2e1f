package jvm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"fermata/loaders/decode"
	"fermata/loaders/hotspot/rules"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

func dockerLine(text string) string {
	quoted, _ := json.Marshal(text)
	return `{"log":` + string(quoted) + `,"stream":"stdout","time":"2027-01-02T00:17:38.123456789Z"}` + "\n"
}

func wrappers() map[string]func(int, string) string {
	prefix := func(prefix string) func(int, string) string {
		return func(_ int, line string) string { return prefix + line + "\n" }
	}
	const arrival = "2027-01-02T00:17:38.123456789Z "
	return map[string]func(int, string) string{
		"crlf":              func(_ int, line string) string { return line + "\r\n" },
		"cr":                func(_ int, line string) string { return line + "\r" },
		"jenkins":           prefix(scan.ConsoleStamp),
		"rfc 5424":          prefix("<14>1 2027-01-02T00:17:38.123Z host java 123 - [origin ip=\"a\"] "),
		"priority":          prefix("<14>Jan  2 00:17:38 host java: "),
		"docker in compose": func(_ int, line string) string { return "app_1  | " + dockerLine(line+"\n") },
		"cri in syslog":     prefix("Jan  2 00:17:38 host kubelet: " + arrival + "stdout F "),
		"blank lines":       func(_ int, line string) string { return line + "  \n\n" },
		"no-break spaces": func(_ int, line string) string {
			return strings.ReplaceAll(line, " ",
				scan.NoBreakSpace) + "\x00\n"
		},
		"cri":            prefix(arrival + "stdout F "),
		"timestamps":     prefix(arrival),
		"compose":        prefix("app_1  | "),
		"compose colour": prefix("\x1b[36mapp-1  |\x1b[0m "),
		"kubectl":        prefix("[pod/app-5d4f/java] "),
		"syslog":         prefix("Jan  2 00:17:38 host java[123]: "),
		"rsyslog":        prefix("2027-01-02T00:17:38.123456+01:00 host java[123]: "),
		"docker":         func(_ int, line string) string { return dockerLine(line + "\n") },
		"docker fragments": func(_ int, line string) string {
			return dockerLine(line[:len(line)/2]) + dockerLine(line[len(line)/2:]+"\n")
		},
		"cri fragments": func(i int, line string) string {
			return arrival + "stdout P " + line[:i%(len(line)+1)] + "\n" + arrival + "stdout F " +
				line[i%(len(line)+1):] + "\n"
		},
		"syslog newlines": func(i int, line string) string {
			return rules.When(i%3 == 0, rules.When(i > 0, "\n")+"Jan  2 00:17:38 host java[123]: ") + line + "#012"
		},
	}
}

// front returns about the first bytes of a recording, up to the end of a pause.
func front(t testing.TB, name string, size int) string {
	log := recording(t, name)
	end := regexp.MustCompile(`(?m)([Rr]eal=.*|\d secs\])\n(\d{4}-|\[)`).FindStringSubmatchIndex(log[min(size, len(log)):])
	if end != nil {
		return log[:size+end[3]+1]
	}
	return log
}

func TestWrappersChangeNothing(t *testing.T) {
	for _, name := range []string{"8-g1", "8-cms", "21-g1"} {
		log := front(t, name, 40_000)
		clean := load(t, log)
		want := render(t, clean)
		for wrapper, rewrite := range wrappers() {
			trace := load(t, eachLine(log, rewrite)+"\n")
			if len(trace.Notices) > 0 || trace.EventCount != clean.EventCount {
				t.Errorf("%s in %s: %d events of %d; %s; want all of them, with no notice",
					name, wrapper, trace.EventCount, clean.EventCount, noticesOf(trace))
			}
			got := render(t, trace)
			if got != want && (wrapper != "syslog newlines" || totalsOf(trace) != totalsOf(clean)) {
				t.Errorf("%s in %s: %s", name, wrapper, firstDifference(got, want))
			}
			events(t, trace)
		}
	}
}

func firstDifference(got, want string) string {
	a, b := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Sprintf("got\n%.700s\nwant\n%.700s", a[i], b[i])
		}
	}
	return fmt.Sprintf("%d lines, want %d", len(a), len(b))
}

// summary is render without the lines of the log, which some changes to a log rightly change.
func summary(t testing.TB, trace *model.Trace) string {
	return regexp.MustCompile(`(?m)^(Log \[|0 Lines left out|0 Version|\{"coll).*\n`).ReplaceAllString(render(t, trace), "")
}

func TestDecimalCommas(t *testing.T) {
	decimal := regexp.MustCompile(`(^|[^\d:.])(\d+)\.(\d)`)
	for _, name := range []string{"8-g1", "8-g1-finest", "8-cms", "11-g1", "25-g1-trace", "25-zgc"} {
		log := front(t, name, 60_000)
		commas := eachLine(log, func(_ int, line string) string {
			if strings.Contains(line, "Version") || strings.Contains(line, " JRE ") {
				return line + "\n"
			}
			return decimal.ReplaceAllString(line, "$1$2,$3") + "\n"
		})
		got := summary(t, load(t, commas))
		want := summary(t, load(t, log))
		if got != want || commas == log {
			t.Errorf("%s: %s", name, firstDifference(got, want))
		}
	}
}

func TestMixedInOutput(t *testing.T) {
	lines := []string{
		"hello [world", "[main] INFO took 3.5 secs]", "\tat a.B.c(B.java:12)", "\xff\xfe] (young) ]]",
		"12.345: 5 items (of 9) -- done",
		"2027-01-02 00:17:38 INFO [pool-1] GC (Allocation Failure) is a cause", `{"level":"info","took":"1.5ms"}`,
		"cache 12K->10K, fine",
		"[INFO] Pause Young is not a pause 12.5ms",
	}
	prefixes := []string{"working...", "[=====>   ] 50%\r", "[main] ", "progress 50"}
	for _, name := range []string{"8-g1", "8-g1-plain", "8-serial", "8-cms", "21-g1", "11-serial"} {
		log := front(t, name, 60_000)
		random := rand.New(rand.NewPCG(1, 2))
		mixed := eachLine(log, func(i int, line string) string {
			switch random.IntN(6) {
			case 0:
				return lines[random.IntN(len(lines))] + "\n" + line + "\n"
			case 1:
				if i > 20 && (strings.Contains(line, "[GC pause") || strings.Contains(line, "GC(") ||
					strings.Contains(line, `Safepoint "`)) {
					return prefixes[random.IntN(len(prefixes))] + line + "\n"
				}
			}
			return line + "\n"
		})
		trace := load(t, strings.Repeat("x", 3*scan.PieceSize)+"\n"+mixed)
		if got, want := summary(t, trace), summary(t, load(t, log)); got != want {
			t.Errorf("%s: %s", name, firstDifference(got, want))
		}
		if len(trace.Notices) != 2 || !trace.Notices[0].Harmless || !trace.Notices[1].Harmless {
			t.Errorf("%s: got notices %s; want two harmless ones", name, noticesOf(trace))
		}
	}
}

func TestAnyDecorators(t *testing.T) {
	log := recording(t, "21-g1-decorated")
	want := load(t, log)
	decorators := regexp.MustCompile(`^(\[[^\]]*\]){11} `)
	const date, utc, uptime, millis, upMillis, nanos, upNanos = 1, 2, 4, 8, 16, 32, 64
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 60 {
		chosen := random.IntN(1 << 11)
		if i <= 11 {
			chosen = 1 << i >> 1
		}
		trace := load(t, eachLine(log, func(_ int, line string) string {
			prefix, kept := decorators.FindString(line), ""
			for i, field := range strings.SplitAfter(prefix, "]")[:11] {
				kept += rules.When(chosen&(1<<i) != 0, field) + rules.When(i == 6 && chosen%5 == 4, "[gc-host-7]")
			}
			return kept + rules.When(kept != "", " ") + line[len(prefix):] + "\n"
		}))
		if totalsOf(trace) != totalsOf(want) || len(trace.Runs) != 1 || len(trace.Notices) > 0 ||
			details(t, trace, 1)["Memory/Old"] != details(t, want, 1)["Memory/Old"] {
			t.Errorf("decorators %011b: got %+v in %d runs; %s; want the totals and details of the full log",
				chosen, totalsOf(trace), len(trace.Runs), noticesOf(trace))
		}
		if trace.Untimed != (chosen&127 == 0) || trace.Runs[0].Wall.IsZero() != (chosen&(date|utc|millis) == 0) {
			t.Errorf("decorators %011b: got untimed %v, runs %v; want times and dates just where a decorator gives them",
				chosen, trace.Untimed, trace.Runs)
		}
		apart := func(trace *model.Trace) model.Time {
			return trace.Pauses.At(trace.Pauses.Len()-1).From - trace.Pauses.At(0).From
		}
		if gap := apart(trace) - apart(want); !trace.Untimed && max(gap, -gap) > 3*model.Millisecond {
			t.Errorf("decorators %011b: the pauses span %s, not %s", chosen, apart(trace), apart(want))
		}
		gap := trace.Pauses.At(0).From - want.Pauses.At(0).From
		if chosen&(uptime|upMillis) != 0 && max(gap, -gap) > 2*model.Millisecond {
			t.Errorf("decorators %011b: the first pause is off by %s; want at most 2 ms", chosen, gap)
		}
	}
}

func TestNoRateWithoutStamps(t *testing.T) {
	trace := load(t, recording(t, "8-g1-plain"))
	text := render(t, trace)
	if !trace.Untimed || trace.Duration != totalsOf(trace).total || strings.Contains(text, "B/s") ||
		strings.Contains(text, "Interval") {
		t.Errorf("got untimed %v, duration %s:\n%.2000s; want an untimed trace with no rates or intervals",
			trace.Untimed, trace.Duration, text)
	}
}

func withoutUptime(log string) string {
	return regexp.MustCompile(`\[[\d.]+s\]`).ReplaceAllString(log, "")
}

func fromLine(log string, line int) string {
	return strings.Join(strings.SplitAfter(log, "\n")[line:], "")
}

func TestSeveralRuns(t *testing.T) {
	legacy := front(t, "8-g1", 50_000)
	unified := front(t, "21-g1", 50_000)
	bare := regexp.MustCompile(`(?m)^\[.*?\] `).ReplaceAllString(unified, "")
	for name, runs := range map[string][]string{
		"the same twice": {unified, unified},
		"legacy twice":   {legacy, legacy, legacy},
		"formats":        {legacy, unified, recording(t, "8-serial"), recording(t, "25-zgc"), recording(t, "11-cms")},
		"no headers":     {fromLine(legacy, 3), fromLine(recording(t, "8-g1-finest"), 3)},
		"no start lines": {fromLine(unified, 20), fromLine(recording(t, "17-g1"), 20)},
		"dates alone": {
			withoutUptime(recording(t, "17-g1")), withoutUptime(unified), withoutUptime(recording(t, "11-g1")),
		},
		"no decorators":    {bare, fromLine(bare, 20), bare},
		"one with nothing": {"[0.001s][info][gc] Using G1\n", unified},
	} {
		var count int
		var duration model.Time
		for _, run := range runs {
			alone := load(t, run)
			count += alone.Pauses.Len()
			duration += alone.Duration
		}
		trace := load(t, strings.Join(runs, ""))
		gap := trace.Duration - duration
		if len(trace.Runs) != len(runs) || trace.Pauses.Len() != count || max(gap, -gap) > duration/50 ||
			len(trace.Notices) > 0 {
			t.Errorf("%s: got %d runs, %d pauses of %d, %s of %s; %s; want every run and pause, with no notice",
				name, len(trace.Runs), trace.Pauses.Len(), count,
				trace.Duration, duration, noticesOf(trace))
		}
		for i := 1; i < len(trace.Runs); i++ {
			if trace.Runs[i].From != trace.Runs[i-1].To {
				t.Errorf("%s: the runs are not end to end: %v", name, trace.Runs)
			}
		}
		render(t, trace)
	}
}

// split cuts a log into parts, before the starts of pauses if it is a legacy one.
func split(log string, parts int) (split []string) {
	boundary := regexp.MustCompile(`\n(\[|\d{4}-\S+ [\d.]+: \[GC pause)`)
	for ; parts > 1; parts-- {
		end := len(log) / parts
		end += boundary.FindStringIndex(log[end:])[0] + 1
		split = append(split, log[:end])
		log = log[end:]
	}
	return append(split, log)
}

func sharesOf(t testing.TB, parts ...string) []decode.Share {
	t.Helper()
	var files []*io.SectionReader
	for _, part := range parts {
		files = append(files, io.NewSectionReader(strings.NewReader(part), 0, int64(len(part))))
	}
	order, err := Format().Join(files)
	if err != nil {
		t.Fatal(err)
	}
	return order
}

func joined(t testing.TB, parts ...string) string {
	t.Helper()
	var log strings.Builder
	for _, share := range sharesOf(t, parts...) {
		log.WriteString(parts[share.Part][:share.Size])
	}
	return log.String()
}

func TestRotatedPartsJoinByContent(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	dated := recording(t, "21-g1")
	undated := func(log string) string { return regexp.MustCompile(`(?m)^\[20.*?\]`).ReplaceAllString(log, "") }
	for name, runs := range map[string][]string{
		"dates": {dated}, "dates alone": {withoutUptime(dated)}, "uptime": {undated(dated)}, "legacy": {recording(t, "8-g1")},
		"ids":              {regexp.MustCompile(`(?m)^\[.*?\] `).ReplaceAllString(dated, "[info] ")},
		"two runs, dated":  {recording(t, "17-g1"), dated},
		"two runs, uptime": {fromLine(undated(recording(t, "17-g1")), 700), undated(dated)},
	} {
		var parts []string
		for _, run := range runs {
			parts = append(parts, split(run, 5)...)
		}
		parts = append(parts, parts[2][:len(parts[2])/2])
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		if got, want := joined(t, parts...), strings.Join(runs, ""); got != want {
			t.Errorf("%s: %s", name, firstDifference(got, want))
		}
	}
}

func TestLegacyRotationIsNoRestart(t *testing.T) {
	log := recording(t, "8-g1")
	header := strings.TrimSuffix(log, fromLine(log, 3))
	parts := split(log, 3)
	const saved, created = "2027-01-02 00:20:13 GC log file has reached the maximum size. Saved as gc.log.0\n",
		"2027-01-02 00:20:13 GC log file created gc.log.1\n"
	trace := load(t, strings.Join(parts, saved+created+header))
	if got, want := summary(t, trace), summary(t, load(t, log)); got != want || len(trace.Notices) > 0 {
		t.Errorf("%s\n%s", firstDifference(got, want), noticesOf(trace))
	}
	if alone := load(t, created+header+parts[1]); alone.Runs[0].Uptime == 0 || alone.Pauses.At(0).From != 0 {
		t.Errorf("a later part starts at uptime %s, with its first pause at %s; want a later uptime, and the pause at 0",
			alone.Runs[0].Uptime,
			alone.Pauses.At(0).From)
	}
}

func TestCopiesCountOnce(t *testing.T) {
	for _, name := range []string{"21-g1", "8-g1", "11-serial", "25-zgc", "25-shenandoah"} {
		log := recording(t, name)
		p, clean := split(log, 8), load(t, log)
		logs := map[string]string{
			"a short overlap": strings.Join(slices.Concat(p[:7], p[6:]), ""),
			"a long overlap":  joined(t, strings.Join(p[2:], ""), strings.Join(p[:7], "")),
		}
		if name != "8-g1" {
			logs["every line twice"] = eachLine(log, func(_ int, line string) string { return line + "\n" + line + "\n" })
			logs["two outputs"] = eachLine(log, func(_ int, line string) string {
				return line + "\n" + rules.When(strings.Contains(line, "[gc  "), line[strings.LastIndex(line, "] ")+2:]+"\n")
			})
		}
		for how, doubled := range logs {
			trace := load(t, doubled)
			got, want := figuresOf(t, trace), figuresOf(t, clean)
			if totalsOf(trace) != totalsOf(clean) || len(trace.Runs) != 1 ||
				got.Safepoints.Count != want.Safepoints.Count || *got.Allocated != *want.Allocated {
				t.Errorf("%s with %s: %+v, %d runs, %d safepoints, %d bytes; want %+v, %d, %d\n%s", name, how,
					totalsOf(trace), len(trace.Runs),
					got.Safepoints.Count, *got.Allocated, totalsOf(clean), want.Safepoints.Count, *want.Allocated,
					noticesOf(trace))
			}
		}
	}
}

func TestTwoOutputsWithNoClockInCommonCountOnce(t *testing.T) {
	log := recording(t, "11-g1")
	doubled := eachLine(log, func(_ int, line string) string {
		_, message, _ := strings.Cut(line, "] ")
		return line + "\n" + message + "\n"
	})
	got, want := figuresOf(t, load(t, doubled)).Safepoints, figuresOf(t, load(t, log)).Safepoints
	if got.Count != want.Count || got.Total != want.Total {
		t.Errorf("got the safepoints %+v, want %+v", *got, *want)
	}
}

func TestHolesAndGaps(t *testing.T) {
	for _, name := range []string{"21-g1", "8-g1"} {
		p := split(recording(t, name), 3)
		trace := load(t, strings.Repeat("\x00", 5*scan.PieceSize+17)+p[1][len(p[1])-9:]+p[2])
		if totalsOf(trace) != totalsOf(load(t, p[2])) || !strings.Contains(noticesOf(trace), "NUL") {
			t.Errorf("%s: got %+v; %s; want the totals of the last part, and a notice of NUL bytes",
				name, totalsOf(trace), noticesOf(trace))
		}
	}
	p := split(recording(t, "21-g1"), 3)
	if notices := noticesOf(load(t, p[0]+p[2])); !strings.Contains(notices, "are missing") {
		t.Errorf("a missing part gives %q; want a notice that collections are missing", notices)
	}
}

// However the input is divided, into pieces or calls, the trace is the same, and snapshots can be read meanwhile.
func TestDivisionChangesNothing(t *testing.T) {
	logs := []string{
		front(t, "8-g1-noisy", 50_000), front(t, "8-cms", 30_000) + front(t, "11-cms", 50_000),
		recording(t, "11-serial-plain"), front(t, "25-zgc", 30_000),
	}
	logs = append(logs, eachLine(front(t, "8-g1", 20_000), wrappers()["cri fragments"]))
	random := rand.New(rand.NewPCG(7, 8))
	for i, log := range logs {
		clean := load(t, log)
		want := render(t, clean) + noticesOf(clean)
		for _, size := range []int64{1500, 4099, scan.PieceSize} {
			var readers sync.WaitGroup
			d := newDecoder(strings.NewReader(log), size)
			for at := 0; at < len(log); at += random.IntN(4000) {
				if err := d.Advance(t.Context(), int64(at), false); err != nil {
					t.Fatal(err)
				}
				if snapshot := d.Snapshot(); random.IntN(8) == 0 {
					readers.Go(func() { render(t, snapshot) })
				}
			}
			if err := d.Advance(t.Context(), int64(len(log)), true); err != nil {
				t.Fatal(err)
			}
			if got := render(t, d.Snapshot()) + noticesOf(d.Snapshot()); got != want {
				t.Errorf("log %d in pieces of %d: %s", i, size, firstDifference(got, want))
			}
			readers.Wait()
		}
	}
}

func TestCutAtEveryOffset(t *testing.T) {
	for name, ending := range map[string]string{"8-g1": `\n, [\d.]+ secs\]`, "21-g1": `Pause .* [\d.]+ms`} {
		log := front(t, name, 2500)
		ends := regexp.MustCompile(ending).FindAllStringIndex(log, -1)
		whole := load(t, log)
		for size := range len(log) {
			trace, err := Format().Bytes(t.Context(), []byte(log[:size]))
			want := slices.IndexFunc(append(ends, []int{0, len(log)}), func(end []int) bool { return end[1] > size })
			if trace.Pauses.Len() != want || want > 0 && (err != nil || totalsOf(trace).total != whole.Pauses.Sum(0, want)) {
				t.Fatalf("%s cut at %d: %d pauses, want %d; %v", name, size, trace.Pauses.Len(), want, err)
			}
			if size > 0 && scan.IsDigit(log[size-1]) && !strings.HasSuffix(log[:size], "Using G1") &&
				len(trace.Notices) == 0 && err == nil {
				t.Fatalf("%s cut at %d, after %q: no notice", name, size, log[max(size-60, 0):size])
			}
			tail, _ := Format().Bytes(t.Context(), []byte(log[size:]))
			if tail.Pauses.Len() < len(ends)-want-1 || tail.Pauses.Len() > len(ends)-want {
				t.Fatalf("%s from %d: %d pauses; want those that follow the cut, or one fewer", name, size, tail.Pauses.Len())
			}
		}
	}
}

func TestChangedFileIsReported(t *testing.T) {
	data := []byte(front(t, "21-g1", 5000))
	trace := load(t, data)
	copy(data[bytes.Index(data, []byte("GC(0)")):], "GC(9)")
	if _, err := trace.DescribePause(t.Context(), trace.Pauses.At(0)); err == nil {
		t.Error("a rewritten file is read as if it were the same")
	}
}

func TestAFewMissingCollectionsAreNoticed(t *testing.T) {
	log := recording(t, "trial/pacing-tight")
	if notices := noticesOf(load(t, log)); notices != "" {
		t.Fatalf("got %q for the whole log, want no notice", notices)
	}
	lost := regexp.MustCompile(`(?s)\n[^\n]*GC\(3\).*?(\n[^\n]*GC\(6\))`)
	got := noticesOf(load(t, lost.ReplaceAllString(log, "$1")))
	if want := "GC(3) to GC(5) are missing"; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
