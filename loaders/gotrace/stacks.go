package gotrace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/exp/trace"

	"fermata/loaders/decode"
	"fermata/model"
)

// stack is a stack of the trace, with what can be told from its functions.
type stack struct {
	whole    model.StackID
	id       model.StackID  // up to its call into the runtime, which is all that matters of a wait
	start    string         // the function that its goroutine started in
	wait     model.ReasonID // what it would be waiting for; zero if that is not known
	collects bool           // it is inside runtime.GC
}

// stackTable converts each stack of a generation once.
type stackTable struct {
	model.StackBuilder
	known map[trace.Stack]*stack
}

func (t *stackTable) of(raw trace.Stack) *stack {
	if s := t.known[raw]; s != nil {
		return s
	}
	s := new(stack)
	var frames []int32
	selects, standard := false, true
	inRuntime := 0 // innermost frames
	for frame := range raw.Frames() {
		function := decode.Name(frame.Func)
		if function == "runtime.goexit" || function == "runtime.main" && len(frames) > 0 {
			continue
		}
		if s.start == "" || !isLauncher(function) {
			s.start = function
		}
		s.wait = cmp.Or(s.wait, waitShownBy(function))
		selects = selects || function == "runtime.selectgo"
		s.collects = s.collects || function == "runtime.GC"
		module, name := splitFunction(function)
		if module == "runtime" && inRuntime == len(frames) {
			inRuntime++
		}
		location := decode.Name(frame.File) + ":" + strconv.FormatUint(frame.Line, 10)
		named := model.Frame{Name: name, Module: module, Location: location, Standard: isStandard(module)}
		standard = standard && named.Standard
		frames = append(frames, t.Frame(named))
	}
	if selects && standard {
		s.wait = cmp.Or(s.wait, reasonIdle) // a loop of the library's, such as the writer of an HTTP connection
	} else if selects {
		s.wait = cmp.Or(s.wait, reasonSelect)
	}
	slices.Reverse(frames)
	s.whole = t.Stack(frames...)
	s.id = t.Stack(frames[:min(len(frames)-inRuntime+1, len(frames))]...)
	t.known[raw] = s
	return s
}

// splitFunction divides "net/http.(*conn).serve" after its package.
func splitFunction(function string) (pkg, name string) {
	path, _, _ := strings.Cut(function, "[") // type arguments may have slashes
	last := strings.LastIndexByte(path, '/') + 1
	dot := strings.IndexByte(path[last:], '.')
	if dot < 0 {
		return "", function
	}
	return function[:last+dot], function[last+dot+1:]
}

// isLauncher reports whether goroutines start in a function only to call one that it was given.
func isLauncher(function string) bool {
	return function == "sync.(*WaitGroup).Go.func1" || function == "testing.tRunner" ||
		strings.HasSuffix(function, "/errgroup.(*Group).Go.func1")
}

// isInternal reports whether the goroutines that start in a function are the runtime's own.
func isInternal(function string) bool {
	pkg, name := splitFunction(function)
	return pkg == "runtime" && name != "main" || pkg == "runtime/trace" || pkg == "runtime/pprof" || pkg == "os/signal"
}

// standardRoots are the first elements of the paths of the standard library's packages.
const standardRoots = " archive bufio bytes cmp compress container context crypto database debug embed encoding " +
	"errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect " +
	"regexp runtime slices sort strconv strings sync syscall testing text time unicode unique vendor weak "

func isStandard(pkg string) bool {
	root, _, _ := strings.Cut(pkg, "/")
	return root == "" || strings.Contains(standardRoots, " "+root+" ")
}

// caller returns the innermost frame of the program's own, or else the innermost outside the runtime.
func (s *snapshot) caller(id model.StackID) (found model.Frame) {
	for _, index := range slices.Backward(s.stacks.At(id)) {
		frame := s.stacks.Frames.At(int(index))
		if !frame.Standard {
			return frame
		}
		if found == (model.Frame{}) && frame.Module != "runtime" {
			found = frame
		}
	}
	return found
}
