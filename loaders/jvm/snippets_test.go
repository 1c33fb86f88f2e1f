package jvm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/rules"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// snippet is a few lines in the shape of some JVM's output, with what must be made of them.
type snippet struct {
	name, log string
	pauses    string   // "start length name (cause) failure", one to a line
	shows     []string // parts of what render prints
	notice    string
}

func snippets() []snippet {
	return append(reportedSnippets(), []snippet{{
		name: "a Full GC takes its own duration, not that of what interrupts it",
		log: `100.000: [Full GC (Allocation Failure) 100.001: [GC concurrent-root-region-scan-end, 0.0130000 secs]
100.001: [GC concurrent-mark-start]
 21G->20G(22G), 40.0000000 secs]
140.000: [GC concurrent-mark-abort]
140.001: [GC remark, 0.0000073 secs]
`,
		pauses: "0 s 40 s Full GC (Allocation Failure)\n40.0 s 7.30 µs Remark ()",
	}, {
		name: "stamps that are doubled, lost or dropped into a pause",
		log: `50.000: [GC pause (young) 9M->6M(64M), 0.0010000 secs]
51.00051.000: : [GC pause (young)51.001 (initial-mark)-- 9M->9M(64M), 0.0020000 secs]
: [GC pause (mixed), 0.0030000 secs]
   [Parallel Time: 2.0 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 53000.0, Avg: 53000.0, Max: 53000.0, Diff: 0.0]
   [Eden: 1.0M(1.0M)->0.0B(1.0M) Survivors: 0.0B->1.0M Heap: 9.0M(64.0M)->7.0M(64.0M)]
`,
		pauses: "0 s 1 ms Young ()\n1 s 2 ms Initial Mark () evacuation failed\n3 s 3 ms Mixed ()",
	}, {
		name: "neighbours that differ only in their sizes are no copies",
		log: `20.182: [GC pause (young), 0.0004524 secs]
   [Eden: 1.0M(1.0M)->0.0B(1.0M) Survivors: 0.0B->1.0M Heap: 9.0M(64.0M)->7.0M(64.0M)]
20.182: [GC pause (young), 0.0004524 secs]
   [Eden: 1.0M(1.0M)->0.0B(1.0M) Survivors: 1.0M->1.0M Heap: 8.0M(64.0M)->7.5M(64.0M)]
`,
		pauses: "0 s 452 µs Young ()\n452 µs 452 µs Young ()",
	}, {
		name: "the survivors before a pause are those that the last one left",
		log: `20.000: [GC (Allocation Failure) [PSYoungGen: 16M->2M(24M)] 16M->9M(64M), 0.0100000 secs]
21.000: [GC (Allocation Failure) [PSYoungGen: 18M->5M(24M)] 25M->17M(64M), 0.0100000 secs]
`,
		pauses: "0 s 10 ms Young (Allocation Failure)\n1 s 10 ms Young (Allocation Failure)",
		shows:  []string{"Survivor 0 B › 2 MiB", "Survivor 2 MiB › 5 MiB", "Eden 16 MiB › 0 B"},
	}, {
		name: "a young pause of CMS that turns into a Full GC",
		log: `20.000: [GC (Allocation Failure) 20.000: [ParNew (promotion failed): 10M->12M(12M), 0.0100000 secs]20.010: [CMS20.010: [CMS-concurrent-mark: 0.001/0.125 secs] [Times: user=9.00 sys=0.00, real=0.13 secs] 
 (concurrent mode failure): 30M->16M(32M), 0.0200000 secs] 38M->16M(44M), [Metaspace: 2M->2M(9M)], 0.0310000 secs] [Times: user=0.02 sys=0.00, real=0.03 secs] 
`,
		pauses: "0 s 31 ms Full GC (Allocation Failure) concurrent mode failure",
		shows:  []string{"Heap 38 MiB › 16 MiB", "Old 28 MiB › 16 MiB", "User 20 ms", `"collector":"CMS"`},
	}, {
		name: "brackets never seen before, over several lines",
		log: `20.000: [Full GC (Ergonomics) 20.000: [marking phase20.000: [par mark, 0.0100000 secs]
20.010: [class unloading, 0.0010000 secs]
, 0.0120000 secs]
[PSYoungGen: 2M->0K(18M)] [ParOldGen: 37M->15M(41M)] 39M->15M(59M), 0.0340000 secs] [Times: user=0.01 sys=0.00, real=0.03 secs]
`,
		pauses: "0 s 34 ms Full GC (Ergonomics)", shows: []string{
			"0 marking phase 12 ms", "1 par mark 10 ms", "Heap 39 MiB › 15 MiB",
		},
	}, {
		name: "two outputs with different clocks in one stream",
		log: `[0.001s][warning][gc] -XX:+PrintGCDetails is deprecated. Will use -Xlog:gc* instead.
[2027-01-02T05:22:20.510+0000] Using G1
[0.040s][info][gc] Using G1
[2027-01-02T05:22:21.511+0000] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 11M->5M(64M) 2.000ms
[1.041s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 11M->5M(64M) 2.000ms
`,
		pauses: "1 s 2 ms Young (G1 Evacuation Pause)", notice: "line 5: a pause is logged twice, and counts once",
	}, {
		name:   "an absurd duration",
		log:    "20.000: [GC 9M->6M(64M), 0.001 secs]\n21.000: [GC 9M->6M(64M), 99999999999.001 secs]\n22.000: [GC 9M->6M(64M), 0.002 secs]\n",
		pauses: "0 s 1 ms Young ()\n2 s 2 ms Young ()",
		notice: "line 2: a duration of over a year must be damaged, so it is not counted",
	}, {
		name:   "a failed promotion without details",
		log:    "20.000: [GC-- 60M->62M(64M), 0.0100000 secs]\n21.000: [Full GC (System) 62M->9M(64M), 0.0200000 secs]\n",
		pauses: "0 s 10 ms Young () promotion failed\n1 s 20 ms Full GC (System.gc())",
	}, {
		name: "Shenandoah on JDK 8",
		log: `20.000: [Pause Init Mark, start]
    Using 2 of 2 workers for init marking
20.002: [Pause Init Mark, 2.000 ms]
20.002: [Concurrent marking 10M->11M(64M), 8.000 ms]
20.010: [Pause Final Mark (process weakrefs), 1.000 ms]
20.011: [Concurrent cleanup 11M->4M(64M), 0.100 ms]
21.000: [Pause Full 59M->50M(64M), 5.000 ms]
`,
		pauses: "0 s 2 ms Init Mark ()\n10 ms 1 ms Final Mark ()\n1 s 5 ms Full GC ()",
		shows:  []string{`"collector":"Shenandoah"`, "Marking|1|8 ms"},
	}, {
		name: "the names of JDK 9, and causes and pauses never seen before",
		log: `[20.001s][info][gc] GC(5) Pause Initial Mark (G1 Humongous Allocation) 9M->6M(64M) 1.000ms
[21.002s][info][gc] GC(6) Pause Mixed (Moon Phase (full)) 9M->6M(64M) 2.000ms
[22.003s][info][gc]   GC(7)  Pause  Young  (Normal)  (System.gc())  9M->6M(64M)  3.000 ms
[23.004s][info][gc] GC(8) Pause Defragment 4.000ms
`,
		pauses: "0 s 1 ms Initial Mark (G1 Humongous Allocation)\n1 s 2 ms Mixed (Moon Phase (full))\n2 s 3 ms Young (System.gc())\n3 s 4 ms Defragment ()",
	}, {
		name: "a Full GC inside a young pause whose end is lost",
		log: `[20.000s][info][gc,start] GC(5) Pause Young (Allocation Failure)
[20.000s][info][gc,start] GC(6) Pause Full (Allocation Failure)
[20.004s][info][gc      ] GC(6) Pause Full (Allocation Failure) 44M->19M(46M) 4.000ms
`,
		pauses: "0 s 4 ms Full GC (Allocation Failure)", notice: "line 1: a pause has no end, so it is not counted",
	}, {
		name: "asynchronous logging that loses the end of a pause",
		log: `[20.000s][info][gc,start] GC(5) Pause Young (Normal) (G1 Evacuation Pause)
[20.083s][warning][                     ]     13 messages dropped due to async logging
[21.002s][info][gc      ] GC(6) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 2.000ms
`,
		pauses: "1 s 2 ms Young (G1 Evacuation Pause)",
		notice: "line 1: a pause has no end, so it is not counted\nline 2: 13 lines were lost by asynchronous logging, so counts and totals are a lower bound",
	}, {
		name: "a change of zone, and then a clock that is set back",
		log: `[2027-10-31T02:59:59.001+0200] GC(5) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 1.000ms
[2027-10-31T02:00:01.001+0100] GC(6) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 1.000ms
[2027-10-31T01:00:00.001+0100] GC(7) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 1.000ms
[2027-10-31T01:00:05.001+0100] GC(8) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 1.000ms
`,
		pauses: "0 s 1 ms Young (G1 Evacuation Pause)\n2 s 1 ms Young (G1 Evacuation Pause)\n2.00 s 1 ms Young (G1 Evacuation Pause)\n7 s 1 ms Young (G1 Evacuation Pause)",
		notice: "line 3: the clock was set back here; the time between two events is unknown",
	}}...)
}

// reportedSnippets have the shapes that users of other tools have reported as misread.
func reportedSnippets() []snippet {
	const young = "Pause Young (Normal) (G1 Evacuation Pause)"
	regions := func(sizeLine string) string {
		return sizeLine + `[20.002s][info][gc,heap] GC(5) Eden regions: 10->0(12)
[20.002s][info][gc,heap] GC(5) Survivor regions: 1->2(2)
[20.002s][info][gc,heap] GC(5) Old regions: 5->8
[20.002s][info][gc,heap] GC(5) Humongous regions: 4->3
[20.002s][info][gc     ] GC(5) ` + young + " 77M->50M(256M) 2.000ms\n"
	}
	byKind := []string{
		"Eden 40 MiB › 0 B", "Survivor 4 MiB › 8 MiB", "Old 20 MiB › 32 MiB", "Humongous 16 MiB › 12 MiB",
		"Promoted 12 MiB",
	}
	return []snippet{{
		name: "garbagecat 219: an evacuation failure with a reason",
		log: "[20.002s][info][gc] GC(5) " + young + " (Evacuation Failure: Allocation / Pinned) 63M->63M(64M) 2.000ms\n" +
			"[21.002s][info][gc] GC(6) " + young + " (Evacuation Failure) 63M->63M(64M) 2.000ms\n",
		pauses: "0 s 2 ms Young (G1 Evacuation Pause) evacuation failed: allocation / pinned\n1 s 2 ms Young (G1 Evacuation Pause) evacuation failed",
		shows:  []string{`"evacuation_failures":2,"evacuation":{"count":0,"young":2,"mixed":0}`},
	}, {
		name: "GCViewer 265: counts of regions, with no region size", log: regions(""),
		pauses: "0 s 2 ms Young (G1 Evacuation Pause)", shows: byKind,
	}, {
		name:   "gctoolkit 459: the region size in capitals",
		log:    strings.Replace(regions("[20.000s][info][gc,init] Heap Region Size: 4M\n"), "77M", "41M", 1),
		pauses: "0 s 2 ms Young (G1 Evacuation Pause)", shows: byKind,
	}, {
		name: "GCViewer 223: dates but no uptime",
		log: `[2027-01-02T23:59:59.010+0100][gc] GC(5) Pause Young (Allocation Failure) 9M->6M(64M) 10.000ms
[2027-01-03T00:00:03.020+0100][gc] GC(6) Pause Full (Ergonomics) 9M->6M(64M) 20.000ms
`,
		pauses: "0 s 10 ms Young (Allocation Failure)\n4 s 20 ms Full GC (Ergonomics)",
		shows:  []string{`"collector":"Parallel"`, "Log begins 2027-01-02 23:59:59 +01:00"},
	}, {
		name: "GCViewer 251: no level or tags",
		log: "[2027-01-02T00:17:40.266+0000][0.010s] Using G1\n[2027-01-02T00:17:41.258+0000][1.002s] GC(0) " +
			young + " 9M->6M(64M) 2.000ms\n",
		pauses: "1 s 2 ms Young (G1 Evacuation Pause)",
	}, {
		name: "GCViewer 258: new phases, and both forms of metaspace",
		log: `[20.002s][info][gc,phases] GC(5)   Merge Heap Roots: 0.5ms
[20.002s][info][gc,phases] GC(5)   Polish The Cards: 1.2ms
[20.002s][info][gc,metaspace] GC(5) Metaspace: 73K(320K)->74K(320K) NonClass: 70K(192K)->71K(192K) Class: 3K(128K)->3K(128K)
[20.002s][info][gc] GC(5) ` + young + ` 9M->6M(64M) 2.000ms
[21.002s][info][gc,metaspace] GC(6) Metaspace: 75K->76K(1056768K)
[21.002s][info][gc] GC(6) ` + young + " 9M->6M(64M) 2.000ms\n",
		pauses: "0 s 2 ms Young (G1 Evacuation Pause)\n1 s 2 ms Young (G1 Evacuation Pause)",
		shows: []string{
			"Polish The Cards|Evacuation|1|1.20 ms", "Metaspace 73 KiB › 74 KiB", "Metaspace 75 KiB › 76 KiB",
		},
	}, {
		name: "GCViewer 137: two concurrent messages in a pause's first line",
		log: `20.000: [GC pause (young)20.001: [GC concurrent-root-region-scan-end, 0.0005000 secs]
20.001: [GC concurrent-mark-start]
 9M->6M(64M), 0.0020000 secs]
`,
		pauses: "0 s 2 ms Young ()", shows: []string{"Root region scan|1|500 µs", "Heap 9 MiB › 6 MiB"},
	}, {
		name: "GCViewer 128: an excerpt with decimal commas, after 4 KB of something else",
		log: strings.Repeat("      [Free CSet: 0,2 ms]\n", 200) + `20,000: [GC pause (young)
Desired survivor size 524288 bytes, new threshold 1 (max 15)
- age   1:    1048576 bytes,    1048576 total
, 0,0025000 secs]
   [Parallel Time:   1,5 ms]
   [ 255M->181M(256M)]
`,
		pauses: "0 s 2.50 ms Young ()", shows: []string{
			`"collector":"G1"`, "Parallel Time 1.50 ms", "Heap 255 MiB › 181 MiB", "Age 1 1 MiB",
		},
	}, {
		name: "gctoolkit 209: one line for each pause", log: "[20.002s][info][gc] GC(5) " + young + " 9M->6M(64M) 2.000ms\n",
		pauses: "0 s 2 ms Young (G1 Evacuation Pause)", shows: []string{
			"Heap 9 MiB › 6 MiB", "phases and CPU times: Run with -Xlog:gc*",
		},
	}, {
		name: "gctoolkit 144: old is the heap without eden and the survivors",
		log: `20.000: [GC pause (G1 Evacuation Pause) (young), 0.0020000 secs]
   [Eden: 10.0M(10.0M)->0.0B(12.0M) Survivors: 2048.0K->3072.0K Heap: 40.0M(64.0M)->32.0M(64.0M)]
`,
		pauses: "0 s 2 ms Young (G1 Evacuation Pause)", shows: []string{"Old 28 MiB › 29 MiB"},
	}, {
		name: "garbagecat 194: to-space exhausted on a line of its own",
		log: "[20.002s][info][gc] GC(5) To-space exhausted\n[20.002s][info][gc] GC(5) " + young +
			" 63M->63M(64M) 2.000ms\n",
		pauses: "0 s 2 ms Young (G1 Evacuation Pause) evacuation failed",
	}, {
		name: "garbagecat 182: safepoints in nanoseconds, with no tags",
		log: "[20.002s] GC(5) " + young + ` 9M->6M(64M) 2.000ms
[20.002s] Safepoint "G1CollectForAllocation", Time since last: 9 ns, Reaching safepoint: 1000 ns, Cleanup: 9 ns, At safepoint: 2099000 ns, Total: 2100000 ns
[21.000s] Safepoint "ThreadDump", Time since last: 9 ns, Reaching safepoint: 3000000 ns, At safepoint: 4000000 ns, Total: 7000000 ns, Threads: 0 runnable, 10 total
`,
		pauses: "0 s 2 ms Young (G1 Evacuation Pause)",
		shows: []string{
			`"safepoints":{"count":2,"total_ns":9100000,"not_gc":1,"not_gc_total_ns":7000000,"max_reach_ns":3000000}`,
			"ThreadDump|Other stop|1|7 ms",
		},
	}}
}

func TestSnippets(t *testing.T) {
	for _, snippet := range snippets() {
		t.Run(snippet.name, func(t *testing.T) {
			trace := load(t, snippet.log)
			var pauses []string
			for i, pause := range trace.Pauses.In(model.Everything()) {
				kind := trace.Pauses.KindAt(i)
				pauses = append(pauses, strings.TrimSpace(fmt.Sprintf("%s %s %s (%s) %s", pause.From, pause.Length(),
					kind.Name, kind.Cause, kind.Failure)))
			}
			if got := strings.Join(pauses, "\n"); got != snippet.pauses || len(trace.Runs) != 1 {
				t.Errorf("got, in %d runs,\n%s\nwant\n%s", len(trace.Runs), got, snippet.pauses)
			}
			// Most snippets come from the middle of a log.
			trace.Notices = slices.DeleteFunc(trace.Notices, func(n model.Notice) bool { return n.MissingBefore != nil })
			if noticesOf(trace) != snippet.notice {
				t.Errorf("got notices %q, want %q", noticesOf(trace), snippet.notice)
			}
			for _, part := range snippet.shows {
				if text := render(t, trace); !strings.Contains(text, part) {
					t.Errorf("%q is not in\n%s", part, text)
				}
			}
		})
	}
}

func TestOnlyGCLogsAreDetected(t *testing.T) {
	for _, text := range []string{
		"", "Using G1\n", "we saw GC(12) Pause Young yesterday\n", "[GC pause] is what the log says\n",
		"[2027-01-02T00:17:40.266+0000][info][app] started in 3.5ms\n",
		"[0.010s][info][class,load] java.lang.Object source: jrt:/java.base\n",
		"gc 1 @0.012s 2%: 0.02+1.1+0.01 ms clock, 4->4->0 MB, 5 MB goal, 8 P\n",
		"[12345:0x5600]   45 ms: Scavenge 4.2 (6.0) -> 3.6 (7.0) MB, 0.8 / 0.0 ms\n",
		"OpenJDK 64-Bit Server VM (build 25.472-b08, mixed mode)\n",
		"time,cause\n0.1,Full GC\n", "[Pause button pressed, 1.5 secs]\n",
	} {
		if scan.Detect([]byte(text)) {
			t.Errorf("%q is taken for a GC log", text)
		}
	}
}

func TestZGCWithoutItsPauses(t *testing.T) {
	trace := load(t, eachLine(recording(t, "25-zgc"),
		func(_ int, line string) string { return rules.When(strings.Contains(line, "[gc  "), line+"\n") }))
	if trace.Pauses != nil || trace.Hints[0].Feature != model.PausesFeature || len(shapeOf[model.Chart](t, trace, "heap").Layers) == 0 {
		t.Errorf("got pauses %v, hints %v; want no pauses, a hint about them and a heap chart", trace.Pauses, trace.Hints)
	}
}

func TestSecretsAreWithheld(t *testing.T) {
	trace := load(t, `Picked up JAVA_TOOL_OPTIONS: -Xmx1g secret1
[0.001s][info][arguments] jvm_args: -Dpassword=secret2 -Xsecret3 -Xmx64m -Dplain -XX:OnError=run -Dkey=secret4
[0.001s][info][os] DB_PASSWORD=secret5
[0.002s][info][gc] Using G1
[1.000s][info][gc,start] GC(0) Pause Young (Normal) (G1 Evacuation Pause)
[1.000s][info][os] PATH=/secret6
[1.000s][info][os] running "java -Dtoken=secret7"
[1.002s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->6M(64M) 2.000ms
CommandLine flags: -XX:+UseG1GC -Dx=secret8
`)
	text := render(t, trace)
	matches := trace.Events.Codec.Matcher(func(text []byte) bool { return scan.Contains(text, "secret") })
	for _, event := range events(t, trace) {
		text += string(trace.Events.Codec.Describe(nil, event)) + "\n"
		if matches(&event) {
			t.Errorf("a search finds %q; want no match", event.Data)
		}
	}
	if strings.Contains(text, "secret") || !strings.Contains(text, "-Dpassword=(withheld) -Xmx64m") ||
		fmt.Sprint(trace.Flags) != "[-Xmx64m -XX:OnError=(withheld)]" {
		t.Errorf("got flags %v:\n%s; want the secret withheld", trace.Flags, text)
	}
}

func TestHostNamesAreNotLevelsOrTags(t *testing.T) {
	log := recording(t, "11-serial")
	want := totalsOf(load(t, log))
	for _, host := range []string{"trace", "debug-1", "gc", "5s"} {
		trace := load(t, strings.ReplaceAll(log, "s][info", "s]["+host+"][info"))
		if got := totalsOf(trace); got != want || trace.Duration != load(t, log).Duration {
			t.Errorf("%s: got %+v, want %+v", host, got, want)
		}
	}
}

func TestSafepointsAloneRecordNoPauses(t *testing.T) {
	for name, flag := range map[string]string{"21-g1": "-Xlog:gc*", "11-g1": "-Xlog:gc*", "8-g1": "-XX:+PrintGCDetails"} {
		log := []byte(eachLine(recording(t, name), func(_ int, line string) string {
			return rules.When(hotspot.ContainsAny(line, "[safepoint", scan.StoppedLabel), line+"\n")
		}))
		trace, err := Format().Bytes(t.Context(), log)
		if err != nil || !scan.HasSafepoints(log) || scan.Detect(log) {
			t.Fatalf("%s: %v; want a log of safepoints alone", name, err)
		}
		got := figuresOf(t, trace).Safepoints
		want := figuresOf(t, load(t, recording(t, name))).Safepoints
		if trace.Pauses != nil || !strings.Contains(trace.Hints[0].Advice, flag) || got.Count != want.Count ||
			got.Total != want.Total {
			t.Errorf("%s: got %+v, want %+v; hints %v", name, got, want, trace.Hints)
		}
	}
}

func TestKnownKindsKeepTheirNamesPastTheLimit(t *testing.T) {
	log := "[0.001s] Using G1\n"
	for i := range hotspot.MaxKinds + 10 {
		log += fmt.Sprintf("[1.000s] Safepoint \"Op%d\", Total: %d ns\n", i%(hotspot.MaxKinds+9), 1+i)
	}
	stops := shapeOf[model.Bars](t, load(t, log+recording(t, "8-g1-plain")), "safepoints").Rows[0]
	last := stops.KindAt(stops.Len() - 1)
	past := stops.KindAt(stops.Len() - 2)
	if last.Cause != "Op0" || past.Name != "Other" {
		t.Errorf("got %v and %v; want Op0 and Other", last, past)
	}
}

func TestAFloodOfPausesIsRefused(t *testing.T) {
	log := strings.Repeat("[GC pause (young) 9M->6M(64M), 0.001 secs]\n", 100)
	d := newDecoder(strings.NewReader(log), 1<<10)
	d.maxIntervals = 40
	err := d.Advance(t.Context(), int64(len(log)), true)
	if err == nil || !strings.Contains(err.Error(), "more than 40 pauses") || d.Snapshot().Pauses.Len() > 70 {
		t.Errorf("got %v; want \"more than 40 pauses\"", err)
	}
}
