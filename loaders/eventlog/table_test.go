package eventlog

import "testing"

// The sizes are those of GHC's EventLogFormat.h and of ghc-events.
func TestLayoutsHaveTheRuntimesSizes(t *testing.T) {
	sizes := map[uint16][]ID{
		0: {7, 9, 10, 11, 12, 20, 21, 22, 35, 36, 37, 38, 40, 41, 54, 59, 60, 61, 108, 109, 111, 112, 113, 200,
			202, 203, 204, 205, 212},
		2:        {17, 39, 45, 46, 47, 48, 66, 206},
		4:        {0, 1, 3, 5, 15, 26, 62, 63, 110, 201},
		6:        {4, 6, 8, 25, 27, 28},
		8:        {32, 33, 57, 64, 101, 102, 105, 106, 107, 162, 165, 168, 208},
		10:       {2, 65},
		12:       {49, 50, 51, 56, 91, 100, 103, 104, 142},
		14:       {18, 207},
		16:       {43, 90, 166},
		17:       {69},
		18:       {55},
		19:       {67},
		20:       {141},
		23:       {68},
		32:       {211},
		38:       {52},
		56:       {34},
		58:       {53},
		Variable: {16, 19, 23, 24, 29, 30, 31, 42, 44, 58, 140, 160, 161, 163, 164, 167, 169, 181, 210},
	}
	header, listed := StandardHeader(), 0
	for want, ids := range sizes {
		for _, id := range ids {
			if got, declared := header.Size(id); !declared || got != int(want) {
				t.Errorf("%s has size %d, want %d", id.Name(), got, want)
			}
			listed++
		}
	}
	if listed != len(header.Types) {
		t.Errorf("the table has %d types, and this test %d", len(header.Types), listed)
	}
}
