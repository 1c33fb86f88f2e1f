package jfr

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unique"

	"fermata/loaders/decode"
	"fermata/loaders/jfr/wire"
	"fermata/model"
)

// thread is a thread of one run.
type thread struct {
	number   int64 // Java's ID or, for a thread that Java does not know, minus the system's
	listed   int64 // its number in the list of events, which tells it from any thread of another name
	name     string
	internal bool // the JVM's or the recorder's own
	virtual  bool
	run      int32
}

// constants looks up each thread, stack and class of a chunk once. Their numbers start at 1.
type constants struct {
	threads    []thread
	frames     []model.Frame // from 0
	stacks     stackList
	usedStacks []bool // by their indexes in the chunk
	stackType  *wire.Type
	targetTable

	threadIDs  map[uint64]model.ThreadID // by key
	frameIDs   map[string]int32          // by their bytes
	methods    map[uint64]method         // by key
	classNames map[uint64]string         // by key
	recent     *[1 << recentBits]recentFrame
}

// stackList holds stacks end to end, each outermost first, in memory that one chunk after another uses.
type stackList struct {
	frames []int32
	ends   []int
}

// recentFrame spares most frames their search in the map, which would be half the work for a chunk of deep stacks.
type recentFrame struct {
	raw []byte
	id  int32
}

const recentBits = 14

func newConstants(chunk *wire.Chunk, spare stackList) constants {
	c := constants{
		stacks: stackList{spare.frames[:0], spare.ends[:0]}, recent: new([1 << recentBits]recentFrame),
		frames:    []model.Frame{truncatedFrame: {Name: "(deeper than the recorder keeps)", Standard: true}},
		threadIDs: map[uint64]model.ThreadID{}, frameIDs: map[string]int32{},
		methods: map[uint64]method{}, classNames: map[uint64]string{}, targetTable: newTargetTable(),
	}
	threadType, keys := chunk.Keys("java.lang.Thread")
	for _, key := range keys {
		index, _ := chunk.Index(threadType, key)
		if t := threadOf(chunk.Constant(threadType, index)); t.number != 0 {
			c.threads = append(c.threads, t)
			c.threadIDs[key] = model.ThreadID(len(c.threads))
		}
	}
	return c
}

func threadOf(v wire.Value) thread {
	t := thread{number: v.Get("javaThreadId").Int(), name: threadName(v), virtual: v.Get("virtual").Bool()}
	if t.number <= 0 {
		t.number = -max(v.Get("osThreadId").Int(), 0)
	}
	group := v.Get("group").Get("name").Text()
	t.internal = t.number < 0 || group == "system" || t.name == "Common-Cleaner" || t.name == "DestroyJavaVM" ||
		strings.HasPrefix(t.name, "JFR ")
	return t
}

func threadName(v wire.Value) string {
	return decode.Name(cmp.Or(v.Get("javaName").Text(), v.Get("osName").Text()))
}

func (c *constants) thread(v wire.Value) model.ThreadID {
	if v.Type() == nil {
		return 0
	}
	return c.threadIDs[v.Key()]
}

const (
	truncatedFrame = 0
	hiddenFrame    = -1
)

// stack numbers a stack by its index in the chunk. Its frames are left to readStacks.
func (p *piece) stack(v wire.Value) model.StackID {
	if v.Type() == nil || p.stackType != nil && v.Type() != p.stackType {
		return 0
	}
	index, defined := p.chunk.Index(v.Type(), v.Key())
	if !defined {
		return 0
	}
	p.stackType = v.Type()
	p.usedStacks = append(p.usedStacks, make([]bool, max(int(index)+1-len(p.usedStacks), 0))...)
	p.usedStacks[index] = true
	return model.StackID(index + 1)
}

// readStacks goes in the order of the file. In that of the events, every stack would miss the processor's cache.
func (p *piece) readStacks() {
	const usualDepth = 64 // append would grow a long list by only a quarter at a time
	p.stacks.frames = slices.Grow(p.stacks.frames, usualDepth*min(len(p.usedStacks), 1<<16))
	for index, used := range p.usedStacks {
		if used {
			p.appendFrames(p.chunk.Constant(p.stackType, int32(index)))
		}
		p.stacks.ends = append(p.stacks.ends, len(p.stacks.frames))
	}
}

func (c *constants) appendFrames(stack wire.Value) {
	list := &c.stacks
	start := len(list.frames)
	frames := stack.Get("frames").List()
	for {
		recent := &c.recent[slotOf(frames.Rest())]
		if !frames.Pass(recent.raw) {
			item, found := frames.Next()
			if !found {
				break
			}
			*recent = recentFrame{item.Raw(), c.frame(item)}
		}
		if recent.id != hiddenFrame {
			list.frames = append(list.frames, recent.id)
		}
	}
	if stack.Get("truncated").Bool() {
		list.frames = append(list.frames, truncatedFrame)
	}
	slices.Reverse(list.frames[start:])
}

// slotOf goes by the first bytes of a frame, which hold its method and its line.
func slotOf(rest []byte) uint64 {
	if len(rest) < 8 {
		return 0
	}
	return binary.LittleEndian.Uint64(rest) << 8 * 0x9e3779b97f4a7c15 >> (64 - recentBits)
}

// method is a frame without its line.
type method struct {
	model.Frame
	hidden bool // the glue of lambdas, whose names differ from run to run
}

func (c *constants) frame(v wire.Value) int32 {
	id, known := c.frameIDs[string(v.Raw())]
	if known {
		return id
	}
	key := v.Get("method").Key()
	m, known := c.methods[key]
	if !known {
		m = methodOf(v)
		c.methods[key] = m
	}
	id = hiddenFrame
	if !m.hidden {
		id = int32(len(c.frames))
		c.frames = append(c.frames, m.at(v))
	}
	c.frameIDs[string(v.Raw())] = id
	return id
}

func methodOf(frame wire.Value) method {
	v := frame.Get("method")
	class, name := className(v.Get("type")), decode.Name(cmp.Or(v.Get("name").Text(), "(unknown)"))
	if class == "" || strings.HasSuffix(class, ".so") || strings.Contains(class, ".so.") { // a profiler's native frame
		return method{Frame: model.Frame{Name: name, Location: class, Standard: true}}
	}
	dot := strings.LastIndexByte(class, '.')
	named := model.Frame{Name: class[dot+1:] + "." + name, Module: class[:max(dot, 0)], Standard: isStandard(class)}
	return method{named, v.Get("hidden").Bool()}
}

func isStandard(class string) bool {
	roots := []string{"java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala."}
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(class, root) })
}

func (m method) at(frame wire.Value) model.Frame {
	if line := frame.Get("lineNumber").Int(); line > 0 {
		m.Location = "line " + strconv.FormatInt(line, 10)
	}
	return m.Frame
}

// className writes a class as Java's source does: "java.util.Map", "long[]".
func className(class wire.Value) string {
	name := strings.ReplaceAll(decode.Name(class.Get("name").Text()), "/", ".")
	element := strings.TrimLeft(name, "[")
	dimensions := len(name) - len(element)
	if dimensions == 0 {
		return name
	}
	if i := strings.Index("BCDFIJSZ", element); i >= 0 && len(element) == 1 {
		element = [...]string{"byte", "char", "double", "float", "int", "long", "short", "boolean"}[i]
	} else {
		element = strings.TrimSuffix(strings.TrimPrefix(element, "L"), ";")
	}
	return element + strings.Repeat("[]", dimensions)
}

func (c *constants) class(v wire.Value) string {
	name, known := c.classNames[v.Key()]
	if !known {
		name = className(v)
		c.classNames[v.Key()] = name
	}
	return name
}

// targetTable numbers what threads wait on or allocate. Zero is nothing.
type targetTable struct {
	targets []model.Target
	ids     map[model.Target]model.TargetID
}

func newTargetTable() targetTable {
	return targetTable{[]model.Target{{}}, map[model.Target]model.TargetID{{}: 0}}
}

func (t *targetTable) target(target model.Target) model.TargetID {
	id, known := t.ids[target]
	if !known {
		id = model.TargetID(len(t.targets))
		t.ids[target] = id
		t.targets = append(t.targets, target)
	}
	return id
}

// word returns one copy of a text that many events repeat, such as the name of a phase.
func word(v wire.Value) string { return unique.Make(decode.Name(v.Text())).Value() }
