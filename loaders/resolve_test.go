package loaders

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func rotatedSet() []file {
	return []file{
		{"gc.log", gcLog(30, 40)},
		{"gc.log.0", gcLog(20, 30)},
		{"gc.log.1.gz", gzipOf(gcLog(0, 10))},
		{"gc.log.2", gcLog(10, 20)[:len(gcLog(10, 20))-1]},
		{"gc.log.3", nil},
	}
}

func TestWhatIsJoined(t *testing.T) {
	set := append(rotatedSet(), file{"feed.trace", tuningForkTrace(1)}, file{"README", []byte("not a trace")})
	in := folderOf(t, set...)
	apart := folderOf(t, file{"gc.log.4", gcLog(0, 3)}, file{"b.log", gcLog(0, 2)},
		file{"b.log.gz", gzipOf(gcLog(0, 2))}, file{"all.zip", zipOf(set...)})
	for name, test := range map[string]struct {
		args []string
		want string
	}{
		"one part alone": {[]string{in("gc.log.0")}, "[gc.log.0 10]"},
		"named parts":    {[]string{in("gc.log"), in("feed.trace"), in("gc.log.0"), in("gc.log.0")}, "[gc.log 20 feed.trace 0]"},
		"a directory":    {[]string{in("")}, "[feed.trace 0 gc.log 40]"},
		"a zip":          {[]string{apart("all.zip")}, "[gc.log 40 feed.trace 0]"},
		"unrelated logs": {[]string{in("gc.log"), apart("gc.log.4"), apart("b.log"), apart("b.log.gz")},
			"[gc.log 10 gc.log.4 3 b.log 2 b.log.gz 2]"},
	} {
		var got []string
		for _, trace := range loadArgs(t, test.args...) {
			got = append(got, fmt.Sprint(trace.Name, " ", trace.Pauses.Len()))
			if len(trace.Runs) != 1 || readEveryPage(trace) != nil {
				t.Errorf("%s: %s has %d runs, or cannot be read again", name, trace.Name, len(trace.Runs))
			}
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
	}
	_, err := Resolve(t.Context(), []string{t.TempDir()}, nil)
	if want := "there is no trace in it. Fermata opens"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("an empty directory: %v; want %q", err, want)
	}
}

func TestSiblings(t *testing.T) {
	trace := tuningForkTrace(1)
	in := folderOf(t, append(rotatedSet(), file{"other.log", gcLog(0, 1)}, file{"feed", trace}, file{"feed.1", trace})...)
	if got, want := Siblings(in("gc.log.0")),
		[]string{in("gc.log"), in("gc.log.1.gz"), in("gc.log.2"), in("gc.log.3")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, name := range []string{"other.log", "feed"} {
		if got := Siblings(in(name)); got != nil {
			t.Errorf("%s: got %v; want nil", name, got)
		}
	}
}

func TestBadAddressesAreRefusedBeforeDialling(t *testing.T) {
	for _, args := range [][]string{{"tcp://127.0.0.1"}, {"tcp://:1"}, {"unix:"}, {"ftp://127.0.0.1:1"}, {Stdin, Stdin}} {
		if _, err := Resolve(t.Context(), args, nil); err == nil {
			t.Errorf("%v was accepted", args)
		}
	}
}
