package cli

import (
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestCheck(t *testing.T) {
	log := fileOf(t, "gc.log", smallLog)
	eventlog := corpus.Read(t, demo("server.eventlog"))
	cut := fileOf(t, "cut.eventlog", string(eventlog[:len(eventlog)-100]))
	files := map[string]string{
		"LOG": log, "CUT": cut, "WHOLE": demo("server.eventlog"), "UNTIMED": fileOf(t, "old.log", untimedLog),
		"SLOWER":  fileOf(t, "slower.log", strings.Replace(smallLog, "300.000ms", "345.000ms", 1)),
		"HEADER":  fileOf(t, "header.log", "[0.004s][info][gc] Using G1\n"),
		"SAVED":   fileOf(t, "base.json", succeed(t, "stats", "--json", log)),
		"CUTJSON": fileOf(t, "cut.json", invoke(t, "stats", "--json", cut).stdout),
	}
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"LOG --max-pause 300ms --max-p99 300ms --max-full 1 --min-throughput 96%", 0, "ok throughput"},
		{"LOG --max-pause 50ms --max-full 1", 1, "FAIL longest pause: 300 ms is over the budget of 50 ms"},
		{"LOG --max-pause 299.999ms", 1, "300.000000 ms is over the budget of 299.999000 ms"},
		{"LOG --max-pause 1ms --max-full 0", 1, "FAIL full collections: 1 is over"},
		{"LOG --max-p99 100ms", 1, "FAIL p99"},
		{"LOG --max-p99 100ms --from 4s", 0, "70 ms"},
		{"LOG --min-throughput 0.97", 1, "96.0% is under"},
		{"LOG --min-throughput 97", 1, "96.0% is under"},
		{"LOG --min-throughput 0.97%", 0, "ok"},
		{"WHOLE LOG --max-pause 299ms", 1, "FAIL"},

		{"CUT --max-pause 1h", 1, "could not be read"},
		{"HEADER --max-full 0", 1, "no data"},
		{"LOG --max-pause 1h --from 5s --to 6s", 1, "no data"},
		{"UNTIMED --max-pause 5ms", 0, "ok"},
		{"UNTIMED --min-throughput 1%", 1, "no time stamps"},
		{"WHOLE --pauses request --max-full 0", 1, "does not say which"},

		{"LOG --baseline LOG --tolerance 0", 0, "ok throughput"},
		{"LOG --baseline SAVED --tolerance 0", 0, "ok throughput"},
		{"LOG --baseline SLOWER", 0, "ok"},
		{"SLOWER --baseline LOG", 1, "345 ms is over the budget of 330 ms"},
		{"SLOWER --baseline SAVED", 1, "FAIL throughput"},
		{"SLOWER --baseline LOG --tolerance 20%", 0, "ok"},
		{"UNTIMED --baseline UNTIMED", 0, "ok"},
		{"UNTIMED --baseline LOG", 1, "no time stamps"},
		{"HEADER --baseline HEADER", 1, "no data"},
		{"WHOLE --baseline CUT", 1, "the baseline cannot"},
		{"WHOLE --baseline CUTJSON", 1, "the baseline cannot"},
	} {
		t.Run(test.line, func(t *testing.T) {
			args := strings.Fields("check " + test.line)
			for i, arg := range args {
				if path, named := files[arg]; named {
					args[i] = path
				}
			}
			got := invoke(t, args...)
			if mustHold(t, got.stdout, test.says); got.status != test.status {
				t.Errorf("want exit %d, got %+v", test.status, got)
			}
		})
	}
}

func TestStopsUnderARecordingsThresholdAreABound(t *testing.T) {
	recording := corpus.Testdata("jfr/serial.jfr.gz")
	mustHold(t, succeed(t, "stats", "--json", recording), `"lower_bound":true,"threshold_ns":10000000`)
	succeed(t, "check", recording, "--max-pause", "10s")
	got := invoke(t, "check", recording, "--min-throughput", "90%")
	mustHold(t, got.stdout, "because it leaves out safepoints under 10 ms")
	mustHold(t, got.stdout, "settings=profile")
	if got.status != 1 {
		t.Errorf("got %+v, want exit 1", got)
	}
}

func TestThroughputPassesIfWhatIsLeftOutCannotBreakIt(t *testing.T) {
	recording := corpus.Path(t, "jfr/jdk21.jfr")
	mustHold(t, succeed(t, "check", recording, "--min-throughput", "99%"), "99.73%, or 99.52% at worst")
	got := invoke(t, "check", recording, "--min-throughput", "99.6%")
	mustHold(t, got.stdout, "could bring it down to 99.52%")
}
