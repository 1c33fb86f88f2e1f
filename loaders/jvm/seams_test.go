package jvm

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// Two copies of a log, taken at different times and put in one file, meet at any line.
func TestCopiesThatMeetAnywhereCountOnce(t *testing.T) {
	for name, size := range map[string]int{
		"8-g1": 30_000, "8-g1-finest": 30_000, "8-g1-noisy": 40_000, "8-serial": 12_000, "8-parallel": 12_000,
		"8-cms": 25_000, "list": 12_000,
		"21-g1": 40_000, "11-serial": 20_000, "11-serial-plain": 2000, "11-cms": 25_000, "25-zgc": 50_000,
		"25-shenandoah": 40_000,
	} {
		log := front(t, name, size)
		lines := strings.SplitAfter(log, "\n")
		want := totalsOf(load(t, log))
		started := slices.IndexFunc(lines, regexp.MustCompile(`GC\(0\)|\[GC `).MatchString)
		random := rand.New(rand.NewPCG(11, 12))
		for range 25 {
			from := started + random.IntN(len(lines)-started)
			end := from + random.IntN(len(lines)-from)>>random.IntN(4)
			trace := load(t, strings.Join(lines[:end], "")+strings.Join(lines[from:], ""))
			if got := totalsOf(trace); got != want || len(trace.Runs) != 1 {
				t.Fatalf("%s up to line %d and from %d: %d runs, %+v, want %+v", name, end, from+1, len(trace.Runs), got,
					want)
			}
		}
	}
}

func loadInPieces(t *testing.T, log string, size int64, random *rand.Rand) *model.Trace {
	t.Helper()
	d := newDecoder(strings.NewReader(log), size)
	for at := 0; at < len(log); at += random.IntN(20_000) {
		if err := d.Advance(t.Context(), int64(at), false); err != nil {
			t.Fatal(err)
		}
	}
	if err := d.Advance(t.Context(), int64(len(log)), true); err != nil {
		t.Fatal(err)
	}
	return d.Snapshot()
}

func TestAnOverlapChangesNothingEvenInsideALine(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	for _, name := range []string{"8-g1", "8-cms", "11-serial", "25-zgc"} {
		log := front(t, name, 60_000)
		want := render(t, load(t, log))
		for range 5 {
			cut := func(from int) int { return (from + random.IntN(10_000)) * len(log) / 60_000 }
			first, second := cut(25_000), cut(45_000)
			copies := log[:first] + log[cut(6000):second] + log[cut(20_000):]
			trace := loadInPieces(t, copies, 4<<10<<random.IntN(6), random)
			if got := render(t, trace); got != want {
				t.Fatalf("%s: %s", name, firstDifference(got, want))
			}
			if len(trace.Notices) != 1 || !trace.Notices[0].Harmless || !strings.Contains(noticesOf(trace), "logged twice") {
				t.Fatalf("%s: got notices %s; want one harmless notice of lines logged twice", name, noticesOf(trace))
			}
			events(t, trace)
		}
		// The second copy may hold nothing new.
		got := render(t, loadInPieces(t, log+log[strings.IndexByte(log[9000:], '\n')+9001:len(log)*2/3], 8<<10, random))
		if got != want {
			t.Errorf("%s with a copy of its middle: %s", name, firstDifference(got, want))
		}
	}
}

func TestADamagedStampCostsOnlyItsPlace(t *testing.T) {
	type damage struct{ name, stamp, with string }
	const uptime, date = `\d+\.\d{3}(?:s\]|: )`, `\d{4}-\d\d-`
	random := rand.New(rand.NewPCG(15, 16))
	for _, d := range []damage{
		{"8-g1", uptime, "99999999999.000: "}, {"8-g1", uptime, "0.001: "}, {"list", uptime, "77.000: "},
		{"list", uptime, "99999999.000: "},
		{"8-cms", uptime, "77.000: "}, {"8-cms", date, "2199-01-"}, {"21-g1", uptime, "99999999999.000s]"},
		{"21-g1", uptime, "0.001s]"},
		{"11-serial-plain", uptime, "77.000s]"}, {"11-serial-plain", uptime, "99999999.000s]"},
		{"25-zgc", uptime, "77.000s]"},
		{"dates", date, "2199-01-"}, {"dates", date, "1971-01-"},
	} {
		log := withoutUptime(front(t, "21-g1", 20_000))
		if d.name != "dates" {
			log = recording(t, d.name)
			log = log[:strings.LastIndexByte(log[:min(len(log), 40_000)], '\n')+1]
		}
		clean := load(t, log)
		stamps := regexp.MustCompile(`(?m)^.{0,32}?(`+d.stamp+
			`)(?:.{0,50}(?:\[GC [p(]|\[Full|Pause ))`).FindAllStringSubmatchIndex(log, -1)
		// Only what is absurd can be told at either end, and only what is far enough back near the start.
		if !strings.Contains(d.with, "99") && !strings.Contains(d.with, "1971") {
			stamps = stamps[len(stamps)/3 : len(stamps)-2]
		}
		for _, at := range stamps {
			trace := loadInPieces(t, log[:at[2]]+d.with+log[at[3]:], 2<<10<<random.IntN(7), random)
			notice := fmt.Sprintf("line %d: a time stamp is far", 1+strings.Count(log[:at[2]], "\n"))
			gap := trace.Duration - clean.Duration
			if totalsOf(trace) != totalsOf(clean) || len(trace.Runs) != 1 || max(gap, -gap) > clean.Duration/4 ||
				len(trace.Notices) != len(clean.Notices)+1 || !strings.Contains(noticesOf(trace), notice) {
				t.Errorf("%v: %d runs, %s, %+v; %q lacks %q", d, len(trace.Runs), trace.Duration, totalsOf(trace),
					noticesOf(trace), notice)
				break
			}
		}
	}
}

func TestABurstOfSafepointsIsNoOverlap(t *testing.T) {
	log := "1.000: [GC pause (young) 9M->6M(64M), 0.001 secs]\n" +
		strings.Repeat("2.000: Application time: 0.0000100 seconds\n2.000: "+scan.StoppedLabel+" 0.0000390 seconds\n", 3)
	if got := figuresOf(t, load(t, log)).Safepoints.Count; got != 3 {
		t.Errorf("got %d safepoints; want 3", got)
	}
	log = strings.ReplaceAll(log, "390 seconds", "390 seconds, Stopping threads took: 0.0000166 seconds")
	if got := figuresOf(t, load(t, log)).Safepoints.Count; got != 3 {
		t.Errorf("got %d safepoints with their times to reach them; want 3", got)
	}
}

func TestAnIdleJVMIsNotDamage(t *testing.T) {
	var log string
	for _, uptime := range []int{1, 2, 90_000, 90_001, 3_000_000, 1, 2, 50} {
		log += fmt.Sprintf("%d.000: [GC pause (young) 9M->6M(64M), 0.0%07d secs]\n", uptime, len(log))
	}
	trace := load(t, log)
	if len(trace.Runs) != 2 || trace.Duration/model.Second != 3_000_050 || len(trace.Notices) > 0 {
		t.Errorf("got %d runs in %s; %s; want 2 runs in 3,000,050 s, with no notice",
			len(trace.Runs), trace.Duration, noticesOf(trace))
	}
}

func TestAnIDThatFallsBackStartsARunOnlyIfTheUptimeLeaps(t *testing.T) {
	log := recording(t, "11-serial-plain")
	clean := load(t, log)
	damaged := load(t, strings.Replace(log, "GC(36)", "GC(16)", 1))
	if len(damaged.Runs) != 1 || damaged.Pauses.Len() != clean.Pauses.Len() || len(damaged.Notices) == 0 {
		t.Errorf("a damaged id gave %d runs, %d pauses for %d, and the notices %v; want one run, all pauses and a notice",
			len(damaged.Runs),
			damaged.Pauses.Len(), clean.Pauses.Len(), damaged.Notices)
	}
	const another = "[900.000s][info][gc] GC(16) Pause Young (Allocation Failure) 32M->27M(46M) 1.000ms\n"
	if runs := len(load(t, log+another).Runs); runs != 2 {
		t.Errorf("a later part of another JVM's log gave %d runs; want 2", runs)
	}
}
