package model

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"
)

func TestValuesPrint(t *testing.T) {
	for want, value := range map[string]Value{
		"11,683": Count(11683), "11683": UnitID.Of(11683), "0.125": UnitNumber.Of(0.125), "-3.50": UnitNumber.Of(-3.5),
		"18.3 MiB": Bytes(19188941), "1,023 B": Bytes(1023), "1 KiB/s": UnitByteRate.Of(1024), "∞": UnitNumber.Of(math.Inf(1)),
		"0 s": Duration(0), "999 ns": Duration(999), "1.24 s": Duration(1240 * Millisecond), "1.00 ms": Duration(999_900),
		"2 min 05 s": Duration(125 * Second), "3 h 20 min": Duration(200 * Minute), "3.387000 s": Instant(3387 * Millisecond),
		"<0.01%": Share(1, 1_000_000), ">99.99%": Share(999_999, 1_000_000), "100%": Share(1, 1), "12.5%": Share(1, 8),
		"": Share(1, 0), "2 (samples)": Count(2).With("(samples)"), `a\x1b[2J\n\u202e`: Text("a\x1b[2J\n\u202e"),
	} {
		if got := value.String(); got != want {
			t.Errorf("%#v prints as %q, want %q", value, got, want)
		}
	}
}

func TestPrintedTimesReadBackToThreeDigits(t *testing.T) {
	random := seeded(1)
	for range 5000 {
		length := Time(random.Int64N(int64(2*Minute)>>random.IntN(36)) + 1)
		read, err := time.ParseDuration(strings.ReplaceAll(length.String(), " ", ""))
		if err != nil || math.Abs(float64(read)/float64(length)-1) > 0.0051 {
			t.Fatalf("%d ns prints as %q; want it within 0.5%%", length, length)
		}
	}
}

func TestPreciseTellsNeighboursApart(t *testing.T) {
	random := seeded(2)
	for range 5000 {
		at, step := Time(random.Int64N(int64(100*Hour)>>random.IntN(48))), Time(math.Pow10(random.IntN(10)))
		if at.Precise(step) == (at + step).Precise(step) {
			t.Fatalf("%d and %d later both print as %q", at, step, at.Precise(step))
		}
	}
}

func TestLazyBuildsOnceAndRetriesFailures(t *testing.T) {
	builds := 0
	lazy := NewLazy(func(context.Context) (int, error) {
		if builds++; builds == 1 {
			return 0, errors.New("first try")
		}
		return 7, nil
	})
	if _, err := lazy.Get(t.Context()); err == nil {
		t.Error("got no error, want that of the build")
	}
	for range 2 {
		if value, err := lazy.Get(t.Context()); value != 7 || err != nil || builds != 2 {
			t.Errorf("got %d, %v after %d builds; want 7 after 2", value, err, builds)
		}
	}
}

func TestNoticesPastTheLimitAreCounted(t *testing.T) {
	var notices Notices
	for line := range MaxNotices + 3 {
		notices.Add(Notice{Message: "bad", Line: int64(line + 1), Harmless: line != MaxNotices+1})
	}
	list := notices.List()
	if last := list[len(list)-1]; len(list) != MaxNotices+1 || last.Harmless || !strings.HasPrefix(last.String(), "line 101: 3 more") {
		t.Errorf("%d notices, the last %+v; want a last one that counts 3 more", len(list), last)
	}
}
