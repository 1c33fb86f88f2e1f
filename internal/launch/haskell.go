package launch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const relinkAdvice = `Link it again with: ghc -eventlog -rtsopts (with Cabal or Stack, add those to ghc-options).
From GHC 9.4 on, every program has that support.`

// Text that GHC's runtime carries.
const (
	anyRTS     = "using the GHCRTS environment variable"
	noEventlog = "requires the program to be built with -eventlog"
)

// The name of the runtime as a shared library, and the ways in it that have an eventlog.
var (
	sharedName   = regexp.MustCompile(`libHSrts[-.\d]*((?:_[a-z]+)*)-ghc(\d+)\.(\d+)`)
	eventlogWays = regexp.MustCompile(`_(l|p|debug)(_|$)`)
)

// rts is what the runtime that is linked into a program can do.
type rts struct {
	eventlog bool
	options  rtsopts
}

// findRTS reads the program's file. Asking it with +RTS --info would run any program that ignores the question.
func findRTS(path string) (runtime rts, found bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return runtime, false, err
	}
	defer file.Close() //nolint:errcheck // only read

	const blockSize, overlap = 1 << 20, 256
	seen, mains := map[string]bool{}, map[int64]rtsopts{}
	block := make([]byte, blockSize+overlap)
	for offset := int64(0); err == nil; offset += blockSize {
		var n int
		n, err = file.ReadAt(block, offset)
		if offset == 0 && bytes.HasPrefix(block, []byte("#!")) {
			return runtime, false, nil
		}
		for _, text := range []string{anyRTS, noEventlog} {
			seen[text] = seen[text] || bytes.Contains(block[:n], []byte(text))
		}
		findRTSOpts(mains, block[:n], offset)
		if !found {
			runtime, found = sharedRuntime(block[:n])
		}
	}
	if !errors.Is(err, io.EOF) {
		return runtime, false, err
	}
	if seen[anyRTS] {
		runtime.eventlog, found = !seen[noEventlog], true
	}
	runtime.options = onlyRTSOpts(mains)
	return runtime, found, nil
}

func sharedRuntime(data []byte) (runtime rts, found bool) {
	name := sharedName.FindSubmatch(data)
	if name == nil {
		return runtime, false
	}
	major, _ := strconv.Atoi(string(name[2]))
	minor, _ := strconv.Atoi(string(name[3]))
	return rts{eventlog: 100*major+minor >= 904 || eventlogWays.Match(name[1])}, true
}

func haskellRecipe(request Request, options rtsopts) recipe {
	events := "-l"
	if request.HeapMap {
		events = "-ln" // adds the census of the non-moving collector
	}
	how := recipe{
		suffix:  ".eventlog",
		flags:   func(log string) []string { return []string{"+RTS", events, "-ol" + log, "-RTS"} },
		accepts: func(string) bool { return true },
		silent:  "The program was killed before it wrote any, or takes no runtime options.\n" + relinkAdvice,
		// --eventlog-flush-interval would write them sooner, but can hang a threaded GHC 9.10.3 program at exit.
		remark: "The runtime writes its events when a buffer of 2 MB fills, and when the program ends.",
	}
	switch options {
	case rtsoptsSome, rtsoptsAll: // the command line is best, since the programs that this one starts do not inherit it
	case rtsoptsNone, rtsoptsIgnoreAll:
		how.flags = func(string) []string { return nil }
		how.warning = request.Command[0] + " was linked to take no runtime options, so it runs without a log"
		how.silent, how.remark = relinkAdvice, ""
	default:
		how.variable = "GHCRTS"
		how.flags = func(log string) []string { return []string{events, "-ol" + log} }
		how.accepts = func(log string) bool { return !strings.ContainsFunc(log, unicode.IsSpace) }
	}
	return how
}
