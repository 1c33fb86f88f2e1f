package scenes

import (
	"testing"
	"time"

	"fermata/model"
)

func TestAlign(t *testing.T) {
	startingAt := func(second int64) *model.Trace {
		return &model.Trace{Duration: model.Minute, Runs: []model.Run{{Range: model.Range{To: model.Minute}, Wall: time.Unix(second, 0)}}}
	}
	for _, c := range []struct {
		second    *model.Trace
		alignment Alignment
		nudge     model.Time
		want      [2]model.Time
	}{
		{startingAt(1010), AlignAuto, 0, [2]model.Time{0, 10 * model.Second}},
		{startingAt(990), AlignWall, 0, [2]model.Time{10 * model.Second, 0}},
		{startingAt(5000), AlignAuto, 0, [2]model.Time{}},
		{startingAt(1010), AlignStart, -5, [2]model.Time{5, 0}},
		{&model.Trace{}, AlignAuto, 0, [2]model.Time{}},
	} {
		parts, err := Align([]*model.Trace{startingAt(1000), c.second}, c.alignment, []model.Time{0, c.nudge})
		if got := [2]model.Time{parts[0].Offset, parts[1].Offset}; err != nil || got != c.want {
			t.Errorf("%s gives %v, %v; want %v", c.alignment, got, err, c.want)
		}
	}
	if _, err := Align([]*model.Trace{startingAt(1000), {}}, AlignWall, nil); err == nil {
		t.Error("a trace with no wall clock was aligned by it")
	}
}
