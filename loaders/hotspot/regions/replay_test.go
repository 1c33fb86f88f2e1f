package regions_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/jvm"
	"fermata/model"
	"fermata/model/heapmap"
)

func load(t testing.TB, log []byte) *model.Trace {
	t.Helper()
	trace, err := jvm.Format().Bytes(t.Context(), log)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func recorded(t testing.TB, release string) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(corpus.Read(t, corpus.Testdata("regions/leak"+release+".log.gz"))))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// What marks each of the three sorts of region output.
var (
	tableMarks    = []string{"|TAMS", "Heap Regions:"}
	eventMarks    = []string{"G1HR"}
	livenessMarks = []string{"###"}
)

func without(log []byte, marks ...[]string) (kept []byte) {
	all := slices.Concat(marks...)
	for line := range bytes.Lines(log) {
		if !slices.ContainsFunc(all, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// region is what the JVM printed, or what a snapshot holds. A humongous region that continues another is "+".
type region struct {
	kind string
	used int32
}

type regionsByAddress map[uint64]region

func hex(text string) uint64 {
	n, _ := strconv.ParseUint(text, 0, 64)
	return n
}

func kindOf(printed string) string {
	return map[string]string{
		"F": "free", "E": "eden", "S": "survivor", "O": "old", "HS": "humongous", "HC": "+", "A": "archive",
		"OA": "archive", "CA": "archive",
	}[printed]
}

// printedTables reads the JVM's tables without the package's parser.
func printedTables(log []byte) (tables []regionsByAddress) {
	row := regexp.MustCompile(`\|(0x\w+), (0x\w+), 0x\w+\| *\d+%\| ?(\w+)\|`)
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, "Heap Regions:") {
			tables = append(tables, regionsByAddress{})
		} else if at := strings.Index(line, "|0x"); at > 0 {
			m := row.FindStringSubmatch(line[at:])
			tables[len(tables)-1][hex(m[1])] = region{kindOf(m[3]), int32(hex(m[2]) - hex(m[1]))}
		}
	}
	return tables
}

func streamNamed(heap *heapmap.Map, name string) int {
	return slices.IndexFunc(heap.Space(0, 0).Streams, func(s heapmap.Stream) bool { return s.Name == name })
}

func regionsAt(heap *heapmap.Map, snapshot int) regionsByAddress {
	space, found := heap.Space(0, snapshot), regionsByAddress{}
	fills, marks := heap.Values(0, streamNamed(heap, "fill"), snapshot), heap.Marks(0, snapshot)
	for tile, kind := range heap.Values(0, heapmap.KindStream, snapshot) {
		if class := space.Streams[heapmap.KindStream].Class(kind); class != nil {
			r := region{class.Name, heapmap.TileValue(fills, tile)}
			if heapmap.TileValue(marks, tile) == heapmap.TileJoined {
				r.kind = "+"
			}
			found[hex(space.Address(tile))] = r
		}
	}
	return found
}

// aroundCollections lists the snapshots on either side of the pauses that print tables.
func aroundCollections(heap *heapmap.Map) (snapshots []int) {
	for _, pause := range heap.Pauses().Between(0, heap.Pauses().Len()) {
		if name := heap.Name(pause.After); !strings.Contains(name, "Remark") && !strings.Contains(name, "Cleanup") {
			snapshots = append(snapshots, pause.Before, pause.After)
		}
	}
	return snapshots
}

// compare demands every kind. It returns how many fills are off by more than a tenth of a region, and of how many.
func compare(t *testing.T, what string, heap *heapmap.Map, snapshot int, want regionsByAddress) (off, all int) {
	t.Helper()
	got := regionsAt(heap, snapshot)
	if len(got) != len(want) {
		t.Fatalf("%s, %s at %v: %d regions, want %d", what, heap.Name(snapshot), heap.Time(snapshot), len(got), len(want))
	}
	for address, r := range want {
		if got[address].kind != r.kind {
			t.Fatalf("%s, %s at %v: %#x is %v, want %v", what, heap.Name(snapshot), heap.Time(snapshot), address, got[address], r)
		}
		if max(got[address].used-r.used, r.used-got[address].used) > 1<<20/10 {
			off++
		}
	}
	return off, len(want)
}

func checkAgainstTables(t *testing.T, log []byte) {
	tables := printedTables(log)
	for what, variant := range map[string]struct {
		log          []byte
		fillsPercent int // that may be off, since events do not tell every region's top
	}{
		"everything":          {log, 0},
		"tables":              {without(log, eventMarks, livenessMarks), 0},
		"events":              {without(log, tableMarks, livenessMarks), 2},
		"events and liveness": {without(log, tableMarks), 2},
	} {
		heap := heapmap.Of(load(t, variant.log))
		snapshots := aroundCollections(heap)
		if len(snapshots) != len(tables) || len(tables) < 20 || what == "tables" && heap.Len() != len(tables) {
			t.Fatalf("%s: got %d of %d snapshots are around collections, for %d tables; want one for each of at least 20 tables",
				what, len(snapshots), heap.Len(), len(tables))
		}
		off, all := 0, 0
		for i, snapshot := range snapshots {
			wrong, count := compare(t, what, heap, snapshot, tables[i])
			off, all = off+wrong, all+count
		}
		if 100*off > variant.fillsPercent*all {
			t.Errorf("%s: %d of %d fills are off; want at most %d%%", what, off, all, variant.fillsPercent)
		}
	}
}

func TestReplayGivesTheJVMsOwnTables(t *testing.T) {
	for _, release := range []string{"11", "17", "21", "25"} {
		t.Run(release, func(t *testing.T) { checkAgainstTables(t, recorded(t, release)) })
	}
}

// checkLegacy compares with the tables of PrintHeapAtGCExtended, but for those that concurrent output has torn.
func checkLegacy(t *testing.T, log []byte) {
	row := regexp.MustCompile(`(?m)^AC +0 +(\w+) .{0,90}space \d+K, +(\d+)% used \[(0x\w+), `)
	heap := heapmap.Of(load(t, without(log, livenessMarks)))
	snapshots, tables := aroundCollections(heap), strings.Split(string(log), "Heap Regions:")[1:]
	if len(snapshots) != len(tables) {
		t.Fatalf("got %d snapshots for %d tables; want one for each", len(snapshots), len(tables))
	}
	compared := 0
	for i, text := range tables {
		want := regionsByAddress{}
		for _, m := range row.FindAllStringSubmatch(text, -1) {
			want[hex(m[3])] = region{kind: kindOf(m[1])}
		}
		if len(want) == strings.Count(text, " NTAMS ") {
			compare(t, "events", heap, snapshots[i], want)
			compared++
		}
	}
	if compared < len(tables)*9/10 {
		t.Errorf("only %d of %d tables were whole; want nine in ten", compared, len(tables))
	}
}

func TestReplayGivesJDK8sOwnTables(t *testing.T) { checkLegacy(t, recorded(t, "8")) }
