package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders"
	"fermata/loaders/eventlog"
	"fermata/loaders/secret"
	"fermata/model"
)

const planted = "SECRET"

// plantedInputs returns a trace of each format, by name, with secrets wherever that format has room for them.
func plantedInputs(t *testing.T) map[string]string {
	list := func(id eventlog.ID, items ...string) eventlog.Event {
		return logs.With(id, eventlog.NoCap, 1, eventlog.Value{}, eventlog.Value{Strings: items})
	}
	haskell := logs.Log(t,
		list(eventlog.ProgramArgs, "./app", "--password", "SECRET a", "pg://u:SECRETb@db", "--keyboard", "+RTS", "-A8m"),
		list(eventlog.ProgramEnv, "lower=SECRETc"),
		logs.With(eventlog.ProgramInvocation, eventlog.NoCap, 1, eventlog.Value{Text: "app --token=SECRETd"}),
		logs.Event(eventlog.CreateThread, 0, 10, 1), logs.Event(eventlog.GCStart, 0, 20), logs.Event(eventlog.GCEnd, 0, 90))
	const flags = "-Xmx64m -Dq=two SECRETa -javaagent:a.jar=SECRETb -XX:OnError=curl -d SECRETc -XX:+UseG1GC\n"
	const output = "Picked up JAVA_TOOL_OPTIONS: SECRETd\nDB=SECRETe\nopening jdbc:h2:mem:x;USER=SECRETf\n"
	return map[string]string{
		"eventlog": fileOf(t, "planted.eventlog", string(haskell)),
		"legacy":   fileOf(t, "legacy.log", output+"CommandLine flags: "+flags+untimedLog),
		"unified": fileOf(t, "unified.log", "[0.000s][info][arguments] jvm_args: "+flags+smallLog+
			"[11.000s][info][gc,start] GC(4) Pause Full (System.gc())\n"+output+
			"[12.000s][info][gc] GC(4) Pause Full (System.gc()) 24M->4M(96M) 1000.000ms\n"),
	}
}

// everyUse lists command lines, with IN for the input and OUT for a path to write. A new command joins by itself.
func everyUse(t *testing.T, input string) []string {
	uses := []string{
		"stats IN --json", "compare IN IN", "compare IN IN --json", "compare IN " + demo(firstDemo(t)) + " --json",
		"check IN --max-pause 1ns", "export IN -o OUT.svg", "report IN -o OUT.html", "convert IN -o OUT.json",
		"convert IN -o OUT.csv", "show IN --json", "show caps IN", "show threads IN", "show IN --grep S.CRET",
		"inc IN --json", "simulate threads IN", "profile threads IN", "merge IN IN -o OUT", "cut IN -o OUT",
		"cut IN --from 15ns -o OUT",
	}
	for _, command := range new(app).commands() {
		if name := command.Name(); name != "run" && name != "man" { // which take no trace
			uses = append(uses, name+" IN")
		}
	}
	a := &app{Program: Program{Stderr: t.Output()}, interrupted: t.Context()}
	err := a.eachTrace(t.Context(), []string{input}, &Shaping{}, func(trace *model.Trace) error {
		for _, sheet := range trace.Sheets {
			uses = append(uses, "stats IN --table "+sheet.ID)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

func firstDemo(t *testing.T) string {
	demos, err := filepath.Glob(demo("*.eventlog*"))
	if len(demos) == 0 {
		t.Fatalf("no demo: %v", err)
	}
	return filepath.Base(demos[0])
}

// allOutput returns what a command prints and writes. It checks that a file with a secret is its owner's alone.
func allOutput(t *testing.T, use, input string) string {
	folder := t.TempDir()
	paths := strings.NewReplacer("IN", input, "OUT", filepath.Join(folder, "out"))
	args := strings.Fields(use)
	for i, arg := range args {
		if arg == "IN" || strings.HasPrefix(arg, "OUT") {
			args[i] = paths.Replace(arg)
		}
	}
	got := invoke(t, args...)
	all := got.stdout + got.stderr
	written, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, path := range written {
		data, err := os.ReadFile(path)
		info, statErr := os.Stat(path)
		if err != nil || statErr != nil {
			t.Fatal(err, statErr)
		}
		if strings.Contains(string(data), planted) && info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s: got mode %v, want 0600", use, info.Mode())
		}
		all += string(data)
	}
	return all
}

// eventList returns the text of the window's list of events, and how many a search for the secrets finds.
func eventList(t *testing.T, input string, policy secret.Policy) (text string, hits int) {
	sources, err := new(app).resolveOne(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	session := loaders.Open(sources[0], loaders.Options{Secrets: policy})
	defer func() { _ = session.Close() }()
	trace, err := session.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	events := trace.Events
	matches := events.Codec.Matcher(func(text []byte) bool { return strings.Contains(string(text), planted) })
	for i := range events.Pages.Len() {
		data, err := events.Read(events.Pages.At(i), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, event := range events.Codec.Decode(nil, events.Pages.At(i), data) {
			text += string(events.Codec.Describe(nil, event)) + "\n"
			if matches(&event) {
				hits++
			}
		}
	}
	return text, hits
}

func checkNoLeak(t *testing.T, input string) {
	leak := regexp.MustCompile(planted + `\w*`)
	for _, use := range everyUse(t, input) {
		if found := leak.FindAllString(allOutput(t, use, input), 5); found != nil {
			t.Errorf("%s: got %v, want no secret", use, found)
		}
	}
	if text, hits := eventList(t, input, secret.Policy{}); leak.MatchString(text) || hits > 0 {
		t.Errorf("the event list: got %v and %d hits, want none", leak.FindAllString(text, 5), hits)
	}
}

func TestNoCommandLeaksASecret(t *testing.T) {
	for name, input := range plantedInputs(t) {
		t.Run(name, func(t *testing.T) { checkNoLeak(t, input) })
	}
	for _, name := range []string{"args.eventlog", "onerror.log", "jvm-args.log"} {
		t.Run(name, func(t *testing.T) { checkNoLeak(t, corpus.Fault(t, "sources/"+name)) })
	}
}

func TestEnvironmentLetsSecretsThroughAndHarmlessArgumentsNeedNoFlag(t *testing.T) {
	for name, input := range plantedInputs(t) {
		uses, harmless := []string{"report IN -o OUT.html"}, "-Xmx64m"
		if name == "eventlog" {
			uses = slices.Concat(uses, []string{"show IN", "inc IN --json", "cut IN -o OUT", "merge IN IN -o OUT"})
			harmless = "--keyboard"
		}
		for _, use := range uses {
			mustHold(t, allOutput(t, use, input), harmless)
			mustHold(t, allOutput(t, use+" --environment", input), planted)
		}
		if text, hits := eventList(t, input, secret.Policy{Reveal: true}); hits == 0 || !strings.Contains(text, planted) {
			t.Errorf("%s: got %d hits in:\n%s\nwant the secrets", name, hits, text)
		}
	}
}
