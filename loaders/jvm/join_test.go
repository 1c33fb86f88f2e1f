package jvm

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fermata/loaders/decode"
)

// cutAnywhere cuts a log at line ends, as a unified log rotates. Each part repeats some lines of the one before.
func cutAnywhere(log string, count, repeated int) (parts []string) {
	lines := strings.SplitAfter(log, "\n")
	for i := range count {
		parts = append(parts, strings.Join(lines[max(len(lines)*i/count-repeated, 0):len(lines)*(i+1)/count], ""))
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(count, func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return parts
}

func TestSmallPartsJoinWhateverTheyBeginWith(t *testing.T) {
	undated := regexp.MustCompile(`(?m)^\[20.*?\]`)
	for _, name := range []string{"25-zgc", "25-shenandoah", "25-serial", "21-g1"} {
		log := undated.ReplaceAllString(recording(t, name), "")
		if got := joined(t, cutAnywhere(log, 23, 0)...); got != log {
			t.Errorf("%s: %s", name, firstDifference(got, log))
		}
	}
}

func TestOverlappingPartsJoinWithoutTheirCopies(t *testing.T) {
	for _, name := range []string{"8-g1", "8-cms", "21-g1", "11-serial-plain"} {
		log := recording(t, name)
		want := render(t, load(t, log))
		third := len(log) / 3
		for how, parts := range map[string][]string{
			"at line ends":         cutAnywhere(log, 3, strings.Count(log, "\n")/7),
			"inside lines":         {log[:third+third/4], log[third-third/4 : 2*third+third/4], log[2*third-third/4:]},
			"with line ends added": {log[:third+third/4] + "\n", log[third-third/4:]},
			"copies":               {log[:third], log, log[:2*third], log},
		} {
			if got := render(t, load(t, joined(t, parts...))); got != want {
				t.Errorf("%s, %s: %s", name, how, firstDifference(got, want))
			}
		}
	}
}

func TestPartsThatShareAFewBytesJoinExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"8-g1-plain", "8-cms", "11-cms", "11-serial-plain", "25-zgc"} {
		log := recording(t, name)
		for range 60 {
			end := len(log)/3 + random.IntN(len(log)/3)
			from := end - 12 - random.IntN(200)
			if got := joined(t, log[:end], log[from:]); got != log {
				t.Fatalf("%s up to byte %d and from %d: %s", name, end, from, firstDifference(got, log))
			}
		}
	}
}

func TestALineBringsANoticeOnce(t *testing.T) {
	const rest = ": 139815K->4124K(153344K), 0.0231250 secs] 241222K->105530K(2080128K), 0.0233900 secs]\n"
	got := noticesOf(load(t, recording(t, "8-cms")+rest))
	if strings.Count(got, "the start of a pause is missing") != 1 {
		t.Errorf("got %s, want one notice of a missing start", got)
	}
}

func TestACopyThatBeginsAmongDetailsCountsOnce(t *testing.T) {
	log := recording(t, "8-g1-finest")
	rows := regexp.MustCompile(`(?m)^ +\[Clear CT`).FindAllStringIndex(log, -1)
	got := totalsOf(load(t, log[:rows[6][0]]+log[rows[3][0]:]))
	want := totalsOf(load(t, log))
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAChangeOfFormatIsANewRun(t *testing.T) {
	trace := load(t, withoutUptime(front(t, "21-g1", 30000))+recording(t, "list"))
	if len(trace.Runs) != 2 {
		t.Errorf("got %d runs; want 2", len(trace.Runs))
	}
}

func TestPiecesKeepFragmentsTogetherAcrossTheOtherStream(t *testing.T) {
	const arrival = "2027-01-02T00:17:38.123456789Z "
	log := recording(t, "8-g1-plain")
	wrapped := eachLine(log, func(_ int, line string) string {
		half := len(line) / 2
		return arrival + "stdout P " + line[:half] + "\n" + arrival + "stderr F warning\n" + arrival + "stdout F " +
			line[half:] + "\n"
	})
	d := newDecoder(strings.NewReader(wrapped), 2<<10)
	if err := d.Advance(t.Context(), int64(len(wrapped)), true); err != nil {
		t.Fatal(err)
	}
	if got, want := totalsOf(d.Snapshot()), totalsOf(load(t, log)); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestStalePartsDoNotCarryOnTheNewerRun(t *testing.T) {
	pauses := func(format string, from, to int) (log string) {
		for i := from; i < to; i++ {
			log += fmt.Sprintf(format, 100+i)
		}
		return log
	}
	const unified = "[%[1]d.000s][info][gc] GC(%[1]d) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 1.000ms\n"
	const legacy = "%d.000: [GC pause (young) 9M->6M(64M), 0.001 secs]\n"
	const start, created = "[0.010s][info][gc] Using G1\n", "2027-01-02 %s GC log file created gc.log.1\n"
	for name, parts := range map[string][]string{
		"exited": {pauses(unified, 22, 40), start + pauses(unified, 0, 20) + "[120.000s][info][gc,heap,exit] Heap\n"},
		"killed": {pauses(unified, 50, 70), start + pauses(unified, 0, 20), pauses(unified, 20, 25)},
		"legacy": {
			fmt.Sprintf(created, "09:00:00") + pauses(legacy, 26, 40),
			"OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on\n" + pauses(legacy, 0, 20),
			fmt.Sprintf(created, "10:00:00") + pauses(legacy, 20, 25),
		},
	} {
		if log := joined(t, append(parts[1:], parts[0])...); log != strings.Join(parts, "") {
			t.Errorf("%s: %s", name, firstDifference(log, strings.Join(parts, "")))
		}
	}
}

func TestPartsThatShareTooLittleJoinRightOrSaySo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range []string{"8-g1", "11-g1", "21-g1"} {
		log := front(t, name, 30_000)
		clean := load(t, log)
		want := fmt.Sprint(totalsOf(clean), *figuresOf(t, clean).Safepoints)
		for range 100 {
			end := len(log)/3 + random.IntN(len(log)/3)
			end += strings.Index(log[end:], "Total") - random.IntN(60) + random.IntN(120)
			parts := []string{log[:end], log[end-random.IntN(12):]}
			if sharesOf(t, parts...)[1].Seam == decode.SeamCut {
				continue
			}
			trace := load(t, strings.TrimSuffix(parts[0], "\n")+"\n"+parts[1])
			if got := fmt.Sprint(totalsOf(trace), *figuresOf(t, trace).Safepoints); got != want && harms(trace) == nil {
				t.Errorf("%s cut between %q and %q: got %s and no notice, want %s", name, log[end-40:end], parts[1][:40],
					got, want)
			}
		}
		parts := split(log, 2)
		if seam := sharesOf(t, strings.TrimSuffix(parts[0], "\n"), parts[1])[1].Seam; seam == decode.SeamCut {
			t.Errorf("%s: got a cut line where a part only lacks its last line end, want none", name)
		}
	}
}

func TestACopyCountsOnceHoweverFarBack(t *testing.T) {
	var text strings.Builder
	for id := range 20_000 {
		fmt.Fprintf(&text, "[%d.000s][info][gc] GC(%d) Pause Young (Normal) 9M->6M(64M) 1.%03dms\n", id+1, id, id%997)
	}
	log := text.String()
	lines := strings.SplitAfter(log, "\n")
	few := strings.Join(lines[100:102], "")
	want := totalsOf(load(t, log))
	for name, copied := range map[string]string{
		"in other bytes":    log + strings.ReplaceAll(fromLine(log, 100), "[info]", ""),
		"short, at the end": log + few,
		"short, within":     strings.Join(slices.Insert(lines, 19_000, few), ""),
	} {
		trace := load(t, copied)
		if got := totalsOf(trace); got != want || len(trace.Runs) != 1 || harms(trace) != nil {
			t.Errorf("%s: got %+v in %d runs, with %q; want %+v in one", name, got, len(trace.Runs), harms(trace), want)
		}
	}
}
