package loaders

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"fermata/model"
)

const openJ9End = "</verbosegc>\n"

// openJ9Log has the pauses numbered from first up to end, one a second, of a JVM that started at an hour of the day.
func openJ9Log(hour, first, end int) []byte {
	log := []byte("<?xml version=\"1.0\" ?>\n\n<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\" version=\"abc\">\n")
	for i := first; i < end; i++ {
		stamp := fmt.Sprintf("2026-03-04T%02d:00:%02d.000", hour, i+1)
		log = fmt.Appendf(log, "<exclusive-start id=\"%d\" timestamp=\"%s\" intervalms=\"1000.000\" />\n", 2+3*i, stamp)
		log = fmt.Appendf(log, "<exclusive-end id=\"%d\" timestamp=\"%s\" durationms=\"0.500\" />\n", 4+3*i, stamp)
	}
	return log
}

func TestOpenJ9sRotatedFilesAreJoinedByTheirStamps(t *testing.T) {
	for _, pattern := range []string{"verbosegc.%03d.log", "gc.txt.%03d"} {
		name := func(number int) string { return fmt.Sprintf(pattern, number) }
		in := folderOf(t, file{name(1), openJ9Log(11, 0, 5)}, file{name(2), openJ9Log(10, 10, 20)},
			file{name(3), openJ9Log(10, 0, 10)}, file{"other.log", openJ9Log(10, 0, 7)})
		var got []string
		for _, trace := range loadArgs(t, in(".")) {
			got = append(got, fmt.Sprint(trace.Pauses.Len(), " in ", len(trace.Runs), trace.Notices))
		}
		slices.Sort(got)
		if want := []string{"25 in 2 []", "7 in 1 []"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
		if alone := loadArgs(t, in(name(3)))[0]; !hasNotice(alone, "these parts were not read") {
			t.Errorf("%s: got %v for one part, want a notice of the others", pattern, alone.Notices)
		}
	}
}

func TestFollowingGoesRoundOpenJ9sFiles(t *testing.T) {
	noLeaks(t)
	in := folderOf(t, file{"verbosegc.001.log", openJ9Log(10, 0, 10)})
	w := startWatching(t, File(in("verbosegc.001.log")), true)
	w.untilPauses(10)
	names := []string{"verbosegc.001.log", "verbosegc.002.log"}
	for turn := 1; turn <= 3; turn++ {
		appendTo(t, in(names[(turn-1)%2]), []byte(openJ9End))
		time.Sleep(10 * time.Millisecond) // so that the files' times differ
		check(t, os.WriteFile(in(names[turn%2]), openJ9Log(10, 10*turn, 10*turn+10), 0o600))
		trace := w.untilPauses(10*turn + 10)
		if losses := model.Losses(trace.Notices); len(losses) > 0 || w.restarts > 0 {
			t.Errorf("got %v and %d restarts, want none", losses, w.restarts)
		}
	}
}
