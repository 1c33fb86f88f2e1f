package launch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
)

const relinkAdvice = `Link it again with: ghc -eventlog -rtsopts (with Cabal or Stack, add those to ghc-options).
From GHC 9.4 on, every program has that support.`

// Text that GHC's runtime carries, and the name of the runtime as a shared library.
const (
	anyRTS      = "using the GHCRTS environment variable"
	noEventlog  = "requires the program to be built with -eventlog"
	canFlush    = "--eventlog-flush-interval"
	threadedWay = "\x00rts_thr"
	sharedRTS   = "libHSrts"
)

var (
	sharedName   = regexp.MustCompile(`^libHSrts[-.\d]*((?:_[a-z]+)*)-ghc(\d+)\.(\d+)`)
	eventlogWays = regexp.MustCompile(`_(l|p|debug)(_|$)`)
)

// rts is what the runtime that is linked into a program can do.
type rts struct{ eventlog, threaded, flushes bool }

// findRTS reads the program's file. Asking it with +RTS --info would run any program that ignores the question.
func findRTS(path string) (runtime rts, found bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return runtime, false, err
	}
	defer file.Close() //nolint:errcheck // only read

	const blockSize, overlap = 1 << 20, 256
	seen := map[string]bool{}
	block := make([]byte, blockSize+overlap)
	for offset := int64(0); err == nil; offset += blockSize {
		var n int
		n, err = file.ReadAt(block, offset)
		if offset == 0 && bytes.HasPrefix(block, []byte("#!")) {
			return runtime, false, nil
		}
		for _, text := range []string{anyRTS, noEventlog, canFlush, threadedWay} {
			seen[text] = seen[text] || bytes.Contains(block[:n], []byte(text))
		}
		if !found {
			runtime, found = sharedRuntime(block[:n])
		}
	}
	if !errors.Is(err, io.EOF) {
		return runtime, false, err
	}
	if seen[anyRTS] {
		return rts{eventlog: !seen[noEventlog], threaded: seen[threadedWay], flushes: seen[canFlush]}, true, nil
	}
	return runtime, found, nil
}

func sharedRuntime(data []byte) (runtime rts, found bool) {
	for at := bytes.Index(data, []byte(sharedRTS)); at >= 0; at = bytes.Index(data, []byte(sharedRTS)) {
		if name := sharedName.FindSubmatch(data[at:]); name != nil {
			major, _ := strconv.Atoi(string(name[2]))
			minor, _ := strconv.Atoi(string(name[3]))
			version := 100*major + minor
			return rts{version >= 904 || eventlogWays.Match(name[1]), bytes.HasPrefix(name[1], []byte("_thr")), version >= 904}, true
		}
		data = data[at+len(sharedRTS):]
	}
	return runtime, false
}

func haskellRecipe(request Request, runtime rts) recipe {
	how := recipe{
		suffix: ".eventlog", variable: "GHCRTS", brackets: []string{"+RTS", "-RTS"},
		silent: "The program was killed before it wrote any, or takes no runtime options.\n" + relinkAdvice,
	}
	flags := []string{"-l"}
	if request.HeapMap {
		flags[0] = "-ln" // adds the census of the non-moving collector
	}
	if runtime.flushes && runtime.threaded {
		flags = append(flags, "--eventlog-flush-interval=1")
	} else {
		how.remark = "This runtime writes its events when a buffer of 2 MB fills, and when the program ends."
	}
	how.flags = func(log string) []string { return append(flags, "-ol"+log) }
	return how
}
