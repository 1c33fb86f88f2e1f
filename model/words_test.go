package model

import "testing"

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Counted(1, "pause"), "1 pause"}, {Counted(0, "hit"), "0 hits"}, {Counted(11683, "Full GC"), "11,683 Full GCs"},
		{Counted(4, "capability"), "4 capabilities"}, {Counted(2, "process"), "2 processes"},
		{Capitalised("éden space"), "Éden space"}, {Capitalised(""), ""}, {Capitalised("\xffa"), "\xffa"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
