package loaders

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// The limits of package source, which these tests go up to.
const (
	blockSize     = 256 << 10
	sampleSize    = 1 << 20
	maxLead       = 128 << 20
	freeExpansion = 256 << 20
	maxLayers     = 8
)

func wrappings(log []byte) map[string][]byte {
	hole := make([]byte, 3*blockSize+5)
	return map[string][]byte{
		"plain":           log,
		"byte order mark": slices.Concat([]byte("\ufeff"), log),
		"UTF-16LE":        utf16Of(log, unicode.LittleEndian),
		"UTF-16BE":        utf16Of(log, unicode.BigEndian),
		"hole":            slices.Concat(hole, log),
		"gzip":            gzipOf(log),
		"two gzips":       slices.Concat(gzipOf(log[:1001]), gzipOf(log[1001:])),
		"zstd":            zstdOf(log),
		"zip":             zipOf(file{name: "logs/"}, file{"__MACOSX/logs/._gc.log", []byte("x")}, file{"logs/gc.log", log}),
		"xz":              xzOf(log),
		"tar":             tarOf(file{"./logs/gc.log", log}),
		"tar of a hole":   xzOf(tarOf(file{"gc.log", slices.Concat(hole, log)})),
		"gzip of a hole":  gzipOf(slices.Concat(hole, log)),
		"all at once":     zipOf(file{"gc.log.gz", gzipOf(utf16Of(log, unicode.LittleEndian))}),
	}
}

func plainOf(t testing.TB, source Source, stdin io.Reader) ([]byte, *Plain, error) {
	plain, err := OpenPlain(t.Context(), source, stdin)
	if err != nil {
		return nil, nil, err
	}
	defer func() { check(t, plain.Close()) }()
	return must(io.ReadAll(plain)), plain, nil
}

func TestEveryWrappingComesOffByEveryWayIn(t *testing.T) {
	noLeaks(t)
	log := gcLog(0, 50)
	for name, data := range wrappings(log) {
		path := folderOf(t, file{"no-suffix", data})("no-suffix")
		for way, source := range map[string]Source{"file": must(Resolve(t.Context(), []string{path}, nil))[0],
			"memory": Memory("m", data), "stdin": {Address: Stdin}} {
			got, plain, err := plainOf(t, source, iotest.HalfReader(bytes.NewReader(data)))
			if err != nil || !bytes.Equal(got, log) || len(plain.Notices) != strings.Count(name, "hole") {
				t.Errorf("%s from %s: got %d of %d bytes, %v, %v; want all, and a notice for each hole",
					name, way, len(got), len(log), plain, err)
			}
			if trace, err := loadSource(t, source, bytes.NewReader(data)); err != nil || trace.Pauses.Len() != 50 ||
				readEveryPage(trace) != nil {
				t.Errorf("%s from %s: %v; want 50 pauses that can be read again", name, way, err)
			}
		}
	}
}

func TestArchivesOfTheUsualTools(t *testing.T) {
	log := gcLog(0, 3000)
	path := folderOf(t, file{"gc.log", log})("gc.log")
	for _, command := range [][]string{{"gzip", "-c"}, {"zstd", "-c", "--long=27"}, {"xz", "-c"}, {"bzip2", "-c"},
		{"tar", "-cjP"}, {"zip", "-j", "-"}} {
		t.Run(strings.Join(command, " "), func(t *testing.T) {
			needed := command[0]
			if needed == "tar" {
				needed = "bzip2" // which it runs
			}
			if _, err := exec.LookPath(needed); err != nil {
				t.Skipf("needs %s", needed)
			}
			data := must(exec.Command(command[0], append(command[1:], path)...).Output())
			if got, plain, err := plainOf(t, Memory("m", data), nil); !bytes.Equal(got, log) || len(plain.Notices) > 0 {
				t.Errorf("got %d of %d bytes, %v, %v; want all, and no notice", len(got), len(log), plain, err)
			}
		})
	}
}

func TestCutCompressionGivesWhatIsReadableAndSaysSo(t *testing.T) {
	log := gcLog(0, 40)
	for name, data := range map[string][]byte{"gzip": gzipOf(log), "zstd": zstdOf(log), "xz": xzOf(log),
		"zip": zipOf(file{"gc.log", log})} {
		for size := 6; size < len(data); size++ {
			got, plain, err := plainOf(t, Memory("m", data[:size]), nil)
			if !bytes.HasPrefix(log, got) || err == nil && len(got) < len(log) && len(plain.Notices) == 0 {
				t.Fatalf("%s cut at %d: %d bytes with no notice", name, size, len(got))
			}
		}
	}
	long := gcLog(0, 20_000)
	for name, data := range map[string][]byte{"gzip": gzipOf(long), "zstd": zstdOf(long), "tar": tarOf(file{"gc.log", long})} {
		trace := loadArgs(t, folderOf(t, file{"cut", data[:len(data)/2]})("cut"))[0]
		if trace.Pauses.Len() < 7000 || !hasNotice(trace, "the "+name+" data is cut short") {
			t.Errorf("half a %s: %d pauses, %v; want 7000 or more, and a notice of the cut",
				name, trace.Pauses.Len(), trace.Notices)
		}
	}
}

func TestAWrongChecksumIsANotice(t *testing.T) {
	data := gzipOf(gcLog(0, 40))
	data[len(data)-6]++
	if trace := must(loadSource(t, Memory("m", data), nil)); trace.Pauses.Len() != 40 || !hasNotice(trace, "damaged") {
		t.Errorf("got %d pauses, %v; want 40, and a notice of damage", trace.Pauses.Len(), trace.Notices)
	}
}

func TestBombsAreStopped(t *testing.T) {
	bomb := bytes.Repeat(zstdOf(bytes.Repeat([]byte("x"), 8<<20)), 2000)
	plain := must(OpenPlain(t.Context(), Memory("m", bomb), nil))
	if !strings.Contains(fmt.Sprint(plain.Notices), "expands") || plain.Size() > 2*freeExpansion {
		t.Errorf("16 GB of zstd: got %d bytes and %v, want it stopped early", plain.Size(), plain.Notices)
	}
	check(t, plain.Close())
	nested := gcLog(0, 1)
	for range maxLayers + 1 {
		nested = gzipOf(nested)
	}
	if _, err := loadSource(t, Memory("m", nested), nil); err == nil || !strings.Contains(err.Error(), "times over") {
		t.Errorf("nested gzip: %v; want an error that says \"times over\"", err)
	}
}

func TestThePartsOfASourceShareOneAllowance(t *testing.T) {
	noLeaks(t)
	const parts = 8
	filler := bytes.Repeat(zstdOf(append(bytes.Repeat([]byte("x"), 1<<20), '\n')), 2*freeExpansion/parts>>20)
	var files []file
	for i := range parts {
		files = append(files, file{fmt.Sprint("gc.log.", i), append(zstdOf(gcLog(i, i+1)), filler...)})
	}
	for _, path := range []string{folderOf(t, files...)(""), folderOf(t, file{"logs.zip", zipOf(files...)})("logs.zip")} {
		plain := must(OpenPlain(t.Context(), must(Resolve(t.Context(), []string{path}, nil))[0], nil))
		if plain.Size() > freeExpansion*5/4 || !strings.Contains(fmt.Sprint(plain.Notices), "expands") {
			t.Errorf("%s: %d bytes, %v; want to stop at the limit, with a notice", path, plain.Size(), plain.Notices)
		}
		check(t, plain.Close())
	}
}

func TestOddZips(t *testing.T) {
	twice := zipOf(file{"gc.log", gcLog(0, 4)}, file{"gc.log", gcLog(4, 9)})
	if trace := loadArgs(t, folderOf(t, file{"logs.zip", twice})("logs.zip"))[0]; trace.Pauses.Len() != 9 {
		t.Errorf("two entries of one name: %d pauses; want 9", trace.Pauses.Len())
	}
	const storedSizeOffset = 20
	lying := slices.Clone(twice)
	binary.LittleEndian.PutUint32(lying[bytes.LastIndex(lying, []byte("PK\x01\x02"))+storedSizeOffset:], uint32(len(lying)))
	if trace := loadArgs(t, folderOf(t, file{"logs.zip", lying})(""))[0]; !hasNotice(trace, "overlap") {
		t.Errorf("entries that overlap: got %v, want a notice", trace.Notices)
	}
	_, err := Resolve(t.Context(), []string{folderOf(t, file{"logs.zip", twice[:len(twice)/2]})("logs.zip")}, nil)
	if err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("half a zip: got %v, want a refusal", err)
	}
	if traces := loadArgs(t, folderOf(t, file{"app.jar", lying}, file{"gc.log", gcLog(0, 1)})("")); len(traces) != 1 {
		t.Errorf("a refused jar beside a log: %d traces; want 1", len(traces))
	}
}

func TestAFloodWaitsForItsDecoder(t *testing.T) {
	noLeaks(t)
	var lines []io.Reader
	line := append(bytes.Repeat([]byte("x"), 1<<20), '\n')
	for range 3 * maxLead / len(line) {
		lines = append(lines, bytes.NewReader(line))
	}
	flood := &countingReader{Reader: io.MultiReader(bytes.NewReader(gcLog(0, 1)), io.MultiReader(lines...))}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stall := func(update Update) {
		for taken := int64(-1); taken != flood.count.Load(); time.Sleep(updateInterval) {
			taken = flood.count.Load()
		}
		if lead := flood.count.Load() - update.Done; lead > maxLead+2*firstStride {
			t.Errorf("the spool is %d bytes ahead; want at most %d", lead, maxLead+2*firstStride)
		}
		cancel()
	}
	session := Open(Source{Address: Stdin}, Options{Stdin: flood, Progress: stall})
	if _, err := session.Load(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v; want %v", err, context.Canceled)
	}
	check(t, session.Close())
}

type countingReader struct {
	io.Reader
	count atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

func TestUnknownInputSaysWhatIsOpened(t *testing.T) {
	for want, data := range map[string][]byte{"empty": nil, "not a trace": []byte("hello\n"),
		"no trace in it": gzipOf(tarOf(file{name: "a"}, file{name: "b"}))} {
		_, err := loadSource(t, File(folderOf(t, file{"input", data})("input")), nil)
		if err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "TuningFork") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := Resolve(t.Context(), []string{"no-such-file"}, nil); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v; want %v", err, os.ErrNotExist)
	}
}

func TestALogIsFoundBehindOtherOutput(t *testing.T) {
	for _, length := range []int{sampleSize - 40, 3 * sampleSize} {
		data := slices.Concat(bytes.Repeat([]byte("app\n"), length/4), gcLog(0, 1))
		if trace := must(loadSource(t, Memory("m", data), nil)); trace.Pauses.Len() != 1 {
			t.Errorf("after %d bytes: %d pauses; want 1", length, trace.Pauses.Len())
		}
	}
}

func FuzzUnwrap(f *testing.F) {
	for _, data := range wrappings(gcLog(0, 12)) {
		if len(data) < 4096 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		streamed, _, streamErr := plainOf(t, Source{Address: Stdin}, bytes.NewReader(data))
		source := File(folderOf(t, file{"input", data})("input"))
		if got, _, err := plainOf(t, source, nil); err == nil && streamErr == nil && !bytes.Equal(got, streamed) {
			t.Errorf("a file gives %q, and a stream %q", got, streamed)
		}
		sources, _ := Resolve(t.Context(), source.Paths(), nil)
		for _, source := range sources {
			if trace, err := loadSource(t, source, nil); trace == nil && err == nil {
				t.Error("got nothing, want a trace or an error")
			}
		}
	})
}
