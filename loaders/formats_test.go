package loaders

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"fermata/model/analysis"
)

// A rule asks for a limit only on some inputs, so running the rules would not find them all.
func TestThresholdsListsThoseOfEveryRule(t *testing.T) {
	use := regexp.MustCompile(`(?:\b[qs]\.\w+\(|Name: )"([a-z]+(?:_[a-z]+)+)", (?:Default: )?\d`)
	used := []string{analysis.LongPauseThreshold}
	var paths []string
	for _, pattern := range []string{"*/rule*.go", "*/rules/*.go", "../model/sched/rules/*.go", "../model/profile/holdups/*.go"} {
		paths = append(paths, must(filepath.Glob(pattern))...)
	}
	for _, path := range paths {
		for _, match := range use.FindAllSubmatch(must(os.ReadFile(path)), -1) {
			used = append(used, string(match[1]))
		}
	}
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	if listed, used := distinct(Thresholds()), distinct(used); !slices.Equal(listed, used) {
		t.Errorf("listed %v\nused %v", listed, used)
	}
}

func TestSafepointLogsOpenOnlyWhenNamed(t *testing.T) {
	const stop = `[0.100s][info][safepoint] Safepoint "Cleanup", Time since last: 9 ns, Reaching safepoint: 1 ns, At safepoint: 2 ns, Total: 3 ns` + "\n"
	path := folderOf(t, file{"gc.log", gcLog(0, 5)}, file{"safepoint.log", []byte(stop)})
	if alone := loadArgs(t, path("safepoint.log"))[0]; alone.EventCount != 1 {
		t.Errorf("%d events; want 1", alone.EventCount)
	}
	if all := loadArgs(t, path("")); len(all) != 1 || all[0].EventCount != loadArgs(t, path("gc.log"))[0].EventCount {
		t.Errorf("the folder gives %d traces, the first with %d events; want one, with the events of gc.log",
			len(all), all[0].EventCount)
	}
}
