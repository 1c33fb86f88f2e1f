package synthetic

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
)

// The ids of the workload's event types. A timer's stop follows its start.
const (
	quantum    = 0
	cycle      = 2
	task       = 4
	heapUsed   = 6
	allocation = 7
	note       = 8
)

const (
	collector = iota
	mutator
	audio
	feedletCount
)

const chunkSize = 64 << 10

// Workload writes at least size bytes of a trace, the same each time: a real-time collector with cycles of short
// quanta, a program that allocates, and a task that runs every 2 ms.
func Workload(out io.Writer, size int64) error {
	w := &workload{out: out, random: rand.New(rand.NewPCG(1, 2))}
	w.write(slices.Concat(
		Header(), Body{}.Text("com.ibm.tuningfork.generic").Int(1).Chunk(TypeSpace),
		Property("Tick Frequency", "1000000000"),
		Property("Figure Oscilloscope:Beats", "GC Quantum,Audio Task"),
		Timer(quantum, "GC Quantum"), Timer(cycle, "GC Cycle"), Timer(task, "Audio Task"),
		Type(heapUsed, "Point: Heap Used MB", [4]int{2: 1}, "Heap Used MB"),
		Type(allocation, "Allocation", [4]int{1: 1}, "bytes"),
		Type(note, "Bookmark: Notes", [4]int{3: 1}, "Notes"),
		Feedlet(collector, "GC Thread"), Feedlet(mutator, "main"), Feedlet(audio, "Audio"),
	))
	for beat := int64(0); w.written < size && w.err == nil; beat++ {
		w.beat(beat)
	}
	for feedlet := range feedletCount {
		w.flush(feedlet)
	}
	return w.err
}

type workload struct {
	out       io.Writer
	random    *rand.Rand
	bodies    [feedletCount]Body
	sequences [feedletCount]int
	heap      float64
	written   int64
	err       error
}

// beat writes 2 ms. The collector works in the last 400 beats of every 1000.
func (w *workload) beat(n int64) {
	const length, period, quiet = 2_000_000, 1000, 600
	now, phase := 7e12+n*length, n%period
	start := now + w.random.Int64N(20_000)
	w.add(audio, w.events(audio).Event(start, task).Event(start+60_000+w.random.Int64N(10_000), task+1))

	bytes := 20_000 + w.random.Int64N(100_000)
	w.heap += float64(bytes) / (1 << 20)
	w.add(mutator, w.events(mutator).Event(now+100_000, allocation).Long(bytes))
	if n%2 == 0 {
		w.add(mutator, w.events(mutator).Event(now+200_000, heapUsed).Long(int64(math.Float64bits(40+w.heap))))
	}
	if phase == quiet {
		w.add(collector, w.events(collector).Event(now+900_000, cycle))
	}
	if phase >= quiet {
		w.heap *= 0.99
		w.add(collector, w.events(collector).Event(now+1_000_000, quantum).Event(now+1_480_000+w.random.Int64N(20_000), quantum+1))
	}
	if phase == period-1 {
		w.add(collector, w.events(collector).Event(now+1_600_000, cycle+1).Event(now+1_600_000, note).Text("cycle done"))
	}
}

func (w *workload) events(feedlet int) Body {
	if len(w.bodies[feedlet]) == 0 {
		return w.bodies[feedlet].Int(feedlet).Int(w.sequences[feedlet])
	}
	return w.bodies[feedlet]
}

func (w *workload) add(feedlet int, body Body) {
	w.bodies[feedlet] = body
	if len(body) > chunkSize-100 {
		w.flush(feedlet)
	}
}

func (w *workload) flush(feedlet int) {
	if body := w.bodies[feedlet]; len(body) > 0 {
		w.write(body.Chunk(Events))
		w.bodies[feedlet] = body[:0]
		w.sequences[feedlet]++
	}
}

func (w *workload) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.written += int64(len(data))
	}
}
