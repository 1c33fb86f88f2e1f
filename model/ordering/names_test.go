package ordering

import "testing"

func TestNumbersInNamesSortByValue(t *testing.T) {
	want := []string{"", "a", "p", "p01", "p1", "p1.log", "p2", "p2b", "p10", "p10.2", "p10.11", "pa"}
	for i, a := range want {
		for j, b := range want {
			if got := CompareNames(a, b); (got < 0) != (i < j) {
				t.Errorf("%q against %q: got %d, want the sign of %d", a, b, got, i-j)
			}
		}
	}
}
