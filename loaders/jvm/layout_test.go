package jvm

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/model"
)

// entry is a line as a log service holds it.
type entry struct {
	text, who string
	at        time.Time
}

func entriesOf(log, who string) (entries []entry) {
	start := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	for line := range strings.Lines(log) {
		at := start.Add(time.Duration(len(entries)) * time.Millisecond)
		entries = append(entries, entry{strings.TrimSuffix(line, "\n"), who, at})
	}
	return entries
}

func interleaved(logs ...[]entry) []entry {
	entries := slices.Concat(logs...)
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	return entries
}

func newestFirst(entries []entry) []entry {
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	return entries
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// filled writes each entry by a pattern, in which TEXT is its line and QUOTED that line in JSON.
func filled(pattern, between string, entries []entry) string {
	var records []string
	for i, e := range entries {
		records = append(records, strings.NewReplacer("QUOTED", quote(e.text), "ENDED", quote(e.text+"\n"), "TEXT", e.text,
			"WHO", e.who, "DATE", e.at.Format(time.RFC3339Nano), "NANOS", fmt.Sprint(e.at.UnixNano()),
			"COUNT", fmt.Sprint(i), "STREAM", []string{"stdout", "stderr"}[i/7%2],
			"LEVEL", []string{"INFO", "WARN", "DEBUG"}[i/5%3]).Replace(pattern))
	}
	return strings.Join(records, between)
}

type exporter func([]entry) string

func linesOf(pattern string) exporter {
	return func(entries []entry) string { return filled(pattern, "\n", entries) + "\n" }
}

func documentOf(front, pattern, back string) exporter {
	return func(entries []entry) string { return front + filled(pattern, ",", entries) + back }
}

func prettily(compact exporter) exporter {
	return func(entries []entry) string {
		var text bytes.Buffer
		if err := json.Indent(&text, []byte(compact(entries)), "", "  "); err != nil {
			panic(err)
		}
		return text.String()
	}
}

func tableOf(separator rune) exporter {
	return func(entries []entry) string {
		var text strings.Builder
		rows := csv.NewWriter(&text)
		rows.Comma, rows.UseCRLF = separator, true
		_ = rows.Write([]string{"Date", "Content", "Host"})
		for _, e := range entries {
			_ = rows.Write([]string{e.at.Format(time.RFC3339Nano), e.text, e.who})
		}
		rows.Flush()
		return text.String()
	}
}

func lokiStreams(entries []entry) string {
	var streams, seen []string
	for _, first := range entries {
		if !slices.Contains(seen, first.who) {
			seen = append(seen, first.who)
			own := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.who != first.who })
			front := `{"stream":{"app":"api","pod":"` + first.who + `"},"values":[`
			streams = append(streams, documentOf(front, `["NANOS",QUOTED]`, "]}")(own))
		}
	}
	return `{"status":"success","data":{"result":[` + strings.Join(streams, ",") + `]}}`
}

// exporters all say who wrote each line.
func exporters() map[string]exporter {
	const elastic = `{"_id":"xCOUNT","_source":{"@timestamp":"DATE","message":QUOTED,"event":{"original":QUOTED},` +
		`"host":{"name":"WHO"}},"sort":[COUNT]}`
	return map[string]exporter{
		"logcli":     linesOf(`{"labels":{"pod":"WHO"},"line":QUOTED,"timestamp":"DATE"}`),
		"splunk":     linesOf(`{"preview":false,"offset":COUNT,"result":{"_raw":QUOTED,"host":"WHO","source":"STREAM"}}`),
		"journal":    linesOf(`{ "__CURSOR" : "s=COUNT", "MESSAGE" : QUOTED, "_HOSTNAME" : "WHO", "_PID" : "7" }`),
		"fluentd":    linesOf(`{"log":ENDED,"stream":"STREAM","kubernetes":{"pod_name":"WHO"}}`),
		"odd names":  linesOf(`{"a":{"b":{"zeile":QUOTED}},"note":"GC logs [on]","replica":"WHO","level":"LEVEL"}`),
		"gcp":        prettily(documentOf("[", `{"resource":{"labels":{"pod_name":"WHO"}},"textPayload":QUOTED}`, "]")),
		"cloudwatch": documentOf(`{"events":[`, `{"logStreamName":"WHO","timestamp":NANOS,"message":QUOTED}`, "]}"),
		"insights": documentOf(`{"results":[`,
			`[{"field":"@message","value":QUOTED},{"field":"@logStream","value":"WHO"}]`, "]}"),
		"elasticsearch": prettily(documentOf(`{"took":3,"hits":{"hits":[`, elastic, "]}}")),
		"splunk rows":   documentOf(`{"fields":["_time","host","_raw"],"rows":[`, `["DATE","WHO",QUOTED]`, "]}"),
		"loki":          lokiStreams,
		"csv":           tableOf(','),
		"semicolons":    tableOf(';'),
		"tsv":           tableOf('\t'),
		"compose":       linesOf("\x1b[36mWHO  |\x1b[0m TEXT"),
		"kubectl":       linesOf("[pod/WHO/java] DATE TEXT"),
		"stern":         linesOf("\x1b[32mWHO\x1b[0m \x1b[33mjava\x1b[0m TEXT"),
		"brackets":      linesOf("[WHO] TEXT"),
		"aws logs tail": linesOf("DATE WHO TEXT"),
		"syslog":        linesOf("Jan  2 00:17:38 WHO java[7]: TEXT"),
		"grep":          linesOf("WHO:TEXT"),
	}
}

func readAll(t testing.TB, input string) []*model.Trace {
	t.Helper()
	if !detectAnyLayout([]byte(input)) {
		t.Fatal("not detected as a GC log")
	}
	trace, err := Format().Bytes(t.Context(), []byte(input))
	if err != nil {
		t.Fatal(err)
	}
	return trace.WithOthers()
}

func harms(trace *model.Trace) (messages []string) {
	for _, notice := range trace.Notices {
		if !notice.Harmless {
			messages = append(messages, notice.Message)
		}
	}
	return messages
}

func mustEqual(t *testing.T, got, want *model.Trace) {
	t.Helper()
	if got, want := render(t, got), render(t, want); got != want {
		t.Error(firstDifference(got, want))
	}
	if !slices.Equal(harms(got), harms(want)) {
		t.Errorf("got the notices %q, want %q", harms(got), harms(want))
	}
	events(t, got)
}

func mustBeOne(t *testing.T, input string, want *model.Trace) {
	t.Helper()
	traces := readAll(t, input)
	if len(traces) != 1 {
		t.Fatalf("got %d traces, want 1", len(traces))
	}
	mustEqual(t, traces[0], want)
}

func TestExportsGiveTheCleanResult(t *testing.T) {
	all := exporters()
	all["plain"] = linesOf("TEXT")
	all["colours"] = linesOf("\x1b[01;31m\x1b[KTEXT\x1b[m\x1b[K")
	all["strings"] = documentOf("[", "QUOTED", "]")
	all["docker"] = linesOf(`{"log":ENDED,"stream":"STREAM","time":"DATE"}`)
	all["no names"] = linesOf("DATE LEVEL STREAM #COUNT TEXT")
	all["levels and bars"] = linesOf("LEVEL   | jvm 1    | 2026/11/09 08:41:10 | TEXT")
	all["numbers and bars"] = linesOf("COUNT | TEXT")
	all["grep -n"] = linesOf("COUNT:TEXT")
	all["an id for each line"] = linesOf(`{"task":"tCOUNT","text":QUOTED}`)
	all["a banner"] = func(entries []entry) string { return "Fetching logs\n" + all["logcli"](entries) }
	for _, name := range []string{"8-g1", "8-cms", "21-g1", "11-serial-plain"} {
		log := front(t, name, 20_000)
		clean, entries := load(t, log), entriesOf(log, "api-1")
		for layout, write := range all {
			t.Run(name+"/"+layout, func(t *testing.T) { mustBeOne(t, write(entries), clean) })
			t.Run(name+"/"+layout+"/newest first", func(t *testing.T) { mustBeOne(t, write(newestFirst(entries)), clean) })
		}
	}
}

func TestRemarksAboveATableArePassedOver(t *testing.T) {
	log := front(t, "21-g1", 20_000)
	for _, above := range []string{"sep=,\r\n", "# Exported: 2027-01-02\n# Source: logs\n\n"} {
		mustBeOne(t, above+tableOf(',')(entriesOf(log, "api")), load(t, log))
	}
}

func TestRecordsOfSeveralLinesKeepTheirOrder(t *testing.T) {
	for _, name := range []string{"8-g1", "21-g1"} {
		log := front(t, name, 30_000)
		var records []entry
		var ties [][]entry
		for group := range slices.Chunk(entriesOf(log, "api-1"), 9) {
			records = append(records, entry{filled("TEXT", "\n", group), "api-1", group[0].at})
			for i := range group {
				group[i].at = group[0].at
			}
			ties = append(ties, group)
		}
		slices.Reverse(ties)
		for _, layout := range []string{"csv", "cloudwatch", "logcli"} {
			for _, entries := range [][]entry{records, newestFirst(records), slices.Concat(ties...)} {
				t.Run(name+"/"+layout, func(t *testing.T) { mustBeOne(t, exporters()[layout](entries), load(t, log)) })
			}
		}
	}
}

func TestReplicasAreTracesOfTheirOwn(t *testing.T) {
	chatter := entriesOf(strings.Repeat("[2027-01-02T00:00:00.000+0000] GET /health, \"ok\"\n", 50), "proxy-1")
	for _, name := range []string{"8-cms", "21-g1"} {
		logs := []string{front(t, name, 20_000), front(t, name, 12_000)}
		entries := interleaved(chatter, entriesOf(logs[1], "api-2"), entriesOf(logs[0], "api-1"))
		for layout, write := range exporters() {
			for order, entries := range [][]entry{entries, newestFirst(entries)} {
				t.Run(fmt.Sprint(name, "/", layout, "/", order), func(t *testing.T) {
					traces := readAll(t, write(entries))
					if len(traces) != 2 {
						t.Fatalf("got %d traces, want 2", len(traces))
					}
					for i, trace := range traces {
						if want := fmt.Sprint("api-", i+1); trace.Replica != want {
							t.Errorf("got the name %q, want %q", trace.Replica, want)
						}
						mustEqual(t, trace, load(t, logs[i]))
					}
				})
			}
		}
	}
}

// decoratedRun is ten pauses, one a second from the given minute on.
func decoratedRun(minute int, who, start, pause string) []entry {
	const date = "[2027-01-02T00:%02d:%02d.500+0000][%[2]d.500s]"
	log := fmt.Sprintf(date+"%[3]s[info][gc] Using G1\n", minute, 0, start)
	for id := range 10 {
		log += fmt.Sprintf(date+"%[3]s[info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 2.250ms\n",
			minute, id+1, pause, id)
	}
	return entriesOf(log, who)
}

func TestRestartsAndReplicas(t *testing.T) {
	run := func(minute int, who string) []entry { return decoratedRun(minute, who, "", "") }
	own := func(minute int, decorators string) []entry { return decoratedRun(minute, "", decorators, decorators) }
	plain, pods := linesOf("TEXT"), exporters()["kubectl"]
	threads := run(0, "")
	for i := range threads {
		threads[i].who = []string{"main", "logger"}[i%2]
	}
	for name, c := range map[string]struct{ input, want string }{
		"a new pod":       {pods(slices.Concat(run(0, "a"), run(1, "b"))), ":20/2"},
		"newer pod first": {pods(slices.Concat(run(1, "b"), run(0, "a"))), ":20/2"},
		"pod after pod":   {pods(slices.Concat(run(0, "a"), run(0, "b"))), "a:10/1 b:10/1"},
		"one restarts":    {pods(slices.Concat(run(0, "a-1"), run(0, "b-1"), run(1, "b-2"))), "a-1:10/1 b-1:20/2"},
		"two services": {
			exporters()["compose"](slices.Concat(run(0, "api-1"), run(1, "job-1"))), "api-1:10/1 job-1:10/1",
		},
		"no pause yet":  {pods(interleaved(run(0, "a"), run(0, "b")[:1])), "a:10/1 b:0/1"},
		"a new pid":     {plain(slices.Concat(own(0, "[7][9]"), own(1, "[8][9]"))), ":20/2"},
		"two pids":      {plain(interleaved(own(0, "[7][9]"), own(0, "[8][9]"))), "pid 7:10/1 pid 8:10/1"},
		"two lone pids": {plain(interleaved(own(0, "[7]"), own(0, "[8]"))), "pid 7:10/1 pid 8:10/1"},
		"two hosts":     {plain(interleaved(own(0, "[east][1]"), own(0, "[west][1]"))), "east:10/1 west:10/1"},
		"tids": {
			plain(slices.Concat(decoratedRun(0, "", "[7]", "[9]"), decoratedRun(1, "", "[17]", "[19]"))), ":20/2",
		},
		"names of threads": {exporters()["brackets"](threads), ":10/1"},
	} {
		var got []string
		for _, trace := range readAll(t, c.input) {
			got = append(got, fmt.Sprintf("%s:%d/%d", trace.Replica, trace.Pauses.Len(), len(trace.Runs)))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got the names, pauses and runs %q, want %q", name, got, c.want)
		}
	}
}

func TestAnExportMayArriveInAnyPieces(t *testing.T) {
	log := front(t, "8-cms", 8000)
	entries := interleaved(entriesOf(log, "api-1"), entriesOf(log, "api-2"))
	clean := load(t, log)
	for layout, write := range exporters() {
		for _, entries := range [][]entry{entries, newestFirst(entries)} {
			t.Run(layout, func(t *testing.T) {
				input := write(entries)
				d := Format().New(strings.NewReader(input))
				for size := 0; size < len(input); {
					size = min(size+997, len(input))
					if err := d.Advance(t.Context(), int64(size), size == len(input)); err != nil {
						t.Fatal(err)
					}
					d.Snapshot()
				}
				traces := d.Snapshot().WithOthers()
				if len(traces) != 2 {
					t.Fatalf("got %d traces, want 2", len(traces))
				}
				mustEqual(t, traces[1], clean)
			})
		}
	}
}

func TestNoticesPointIntoTheExport(t *testing.T) {
	entries := decoratedRun(0, "api", "", "")
	gap := slices.Clone(entries)
	gap[10].text = strings.Replace(gap[10].text, "GC(9)", "GC(90)", 1)
	records := exporters()["logcli"](entries)
	pretty := exporters()["gcp"](entries)
	for name, c := range map[string]struct {
		input, want string
		pauses      int
	}{
		"csv":          {tableOf(',')(gap), "line 12: GC(9) to GC(89) are missing", 10},
		"newest first": {tableOf(',')(newestFirst(gap)), "line 2: GC(9) to GC(89) are missing", 10},
		"pretty":       {exporters()["gcp"](gap), "line 88: GC(9) to GC(89) are missing", 10},
		"cut document": {pretty[:strings.Index(pretty, "GC(9)")], "the export is cut short", 9},
		"cut line":     {records[:strings.Index(records, "GC(9)")], "line 11: a record of the export is damaged", 9},
		"damaged line": {strings.Replace(records, "GC(4)", `"`, 1), "line 6: a record of the export is damaged", 9},
		"cut row": {
			strings.TrimSuffix(tableOf(',')(entries), "ms,api\r\n") + "\n\"[20", "line 13: a row of the export", 9,
		},
		"cut text": {
			strings.TrimSuffix(exporters()["stern"](entries), "50ms\n"), "line 11: the log ends in the middle", 9,
		},
		"two fields": {records + `{"msg":` + quote(entries[3].text) + "}\n", "line 12: the log is in the field line", 10},
	} {
		trace := readAll(t, c.input)[0]
		if got := fmt.Sprint(trace.Notices); !strings.Contains(got, c.want) || trace.Pauses.Len() != c.pauses {
			t.Errorf("%s: got %d pauses and %s, want %d and %q", name, trace.Pauses.Len(), got, c.pauses, c.want)
		}
	}
}

func TestTheJournalsBytesAndAProgramsOwnJSON(t *testing.T) {
	log := front(t, "21-g1", 20_000)
	var journal strings.Builder
	for line := range strings.Lines(log) {
		codes := strings.ReplaceAll(fmt.Sprintf("%d", []byte("\x1b[32m"+line)), " ", ",")
		journal.WriteString(`{"MESSAGE":` + codes + "}\n")
	}
	mustBeOne(t, journal.String(), load(t, log))
	mixed := linesOf(`{"level":"LEVEL","msg":"served [COUNT]"}` + "\nTEXT")(entriesOf(log, ""))
	got := totalsOf(readAll(t, mixed)[0])
	want := totalsOf(load(t, log))
	if got != want {
		t.Errorf("among a program's JSON: got %+v, want %+v", got, want)
	}
}

func TestAFieldThatFollowsTheTagsTellsNothingApart(t *testing.T) {
	log := front(t, "21-g1", 40_000)
	entries := entriesOf(log, "")
	for i := range entries {
		_, tags, _ := strings.Cut(entries[i].text, "][gc")
		tags, _, _ = strings.Cut(tags, "]")
		entries[i].who = "gc" + strings.TrimSpace(tags)
	}
	mustBeOne(t, linesOf(`{"tag":"WHO","line":QUOTED}`)(entries), load(t, log))
}

func TestAMessageInJSONBehindAPrefix(t *testing.T) {
	log := front(t, "8-g1", 20_000)
	mustBeOne(t, linesOf(`api-1  | {"at":1,"message":QUOTED,"level":"LEVEL"}`)(entriesOf(log, "")), load(t, log))
}

func TestAnUnsortedExportIsRefused(t *testing.T) {
	entries := entriesOf(front(t, "21-g1", 40_000), "api")
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	_, err := Format().Bytes(t.Context(), []byte(exporters()["elasticsearch"](entries)))
	if !errors.Is(err, errShuffled) {
		t.Errorf("got %v, want %v", err, errShuffled)
	}
}

func FuzzLayouts(f *testing.F) {
	entries := interleaved(decoratedRun(0, "a", "", "")[:4], decoratedRun(0, "b", "[h][1][2]", "[h][1][2]")[:4])
	for _, write := range exporters() {
		f.Add([]byte(write(entries)))
		f.Add([]byte(write(newestFirst(entries))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		detectAnyLayout(data)
		first, _ := Format().Bytes(t.Context(), data)
		if first == nil {
			return
		}
		for _, trace := range first.WithOthers() {
			events(t, trace)
		}
	})
}

func TestAReversedLogWithNoStampsIsTurnedRound(t *testing.T) {
	stamps := regexp.MustCompile(`\d{4}-[\dT:.+-]+: |\d+\.\d{3}: `)
	for _, name := range []string{"8-g1", "8-g1-finest", "8-cms", "8-serial", "8-parallel", "8-g1-plain"} {
		log := stamps.ReplaceAllString(fromLine(recording(t, name), 3), "")
		lines := strings.SplitAfter(log, "\n")
		slices.Reverse(lines)
		trace := load(t, strings.Join(lines, ""))
		if got, want := totalsOf(trace), totalsOf(load(t, log)); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestALongExportIsReadPastItsDamage(t *testing.T) {
	log := recording(t, "21-g1")
	asJournal := func(_ int, line string) string {
		return fmt.Sprintf(`{"_HOSTNAME":"web1","_CMDLINE":%q,"MESSAGE":%q}`+"\n", strings.Repeat("java ", 60), line)
	}
	lines := strings.SplitAfter(eachLine(log, asJournal), "\n")
	middle := len(lines) / 2
	trace := load(t, strings.Join(slices.Insert(lines, middle, `{"MESSAGE":"cut`+"\n"), ""))
	if got, want := totalsOf(trace), totalsOf(load(t, log)); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	want := fmt.Sprintf("line %d: a record of the export is damaged", middle+1)
	if got := noticesOf(trace); !strings.HasPrefix(got, want) {
		t.Errorf("got the notices %q, want %q", got, want)
	}
}
