package analysis

import (
	"slices"
	"testing"

	"fermata/model"
)

func TestOutlineGivesACutItsRecordedLength(t *testing.T) {
	cut := &model.Trace{Start: 3 * model.Second, Duration: 5 * model.Second}
	if got := Outline(cut, model.Everything()); !slices.Contains(got, (2 * model.Second).String()) {
		t.Errorf("the outline is %q; want 2 s in it", got)
	}
}
