package config

import (
	"testing"
	"time"

	"fermata/model"
)

func TestATraceInAZone(t *testing.T) {
	written := time.Date(2024, 7, 1, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	runs := []model.Run{{Range: model.Range{To: model.Hour}, Wall: written}}
	trace := &model.Trace{Duration: model.Hour, Runs: runs}
	readings := map[string]string{"log": "12:01", "UTC": "10:01", "America/New_York": "06:01", "+05:30": "15:31"}
	for name, want := range readings {
		zone, err := ParseZone(name)
		if err != nil {
			t.Fatal(err)
		}
		wall, _ := trace.In(zone).WallAt(model.Minute)
		if got := wall.Format("15:04"); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if zone, err := ParseZone("Mars/Olympus"); err == nil {
		t.Errorf("got the zone %v, want an error", zone)
	}
}
