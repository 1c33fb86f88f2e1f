//go:build linux

package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"fermata/model"
)

// task is a command to time. In its lines IN stands for the input, OUT starts the name of an output, and PAUSE is the
// generated TuningFork traces' name for one.
type task struct {
	name, line string
	peer       string // the same job's line: for ThreadScope if it is the window, and else for ghc-events
}

const loadTask, windowTask = "stats --json", "the window, until it is idle"

func tasksFor(in input) []task {
	tasks := []task{
		{loadTask, "stats IN --json", ""},
		{windowTask, "IN", "IN"},
		{"stats", "stats IN", ""},
		{"export, PNG", "export IN -o OUT.png", ""},
		{"export, SVG", "export IN -o OUT.svg", ""},
		{"export, PDF", "export IN -o OUT.pdf", ""},
		{"report", "report IN -o OUT.html", ""},
		{"compare", "compare IN IN", ""},
	}
	if in.size != tenTimes { // its output is several times the size of the input
		tasks = append(tasks, task{"convert, JSON", "convert IN -o OUT.json", ""})
	}
	pauses := map[string]string{tuningForkFormat: " --pauses PAUSE"}[in.format]
	if in.format != gcspyFormat {
		tasks = append(tasks,
			task{"convert, CSV", "convert IN -o OUT.csv" + pauses, ""},
			task{"check", "check IN --max-pause 1h" + pauses, ""},
			task{"export --view mmu", "export IN --view mmu -o OUT.png" + pauses, ""})
	}
	if in.format == gcspyFormat || in.format == regionFormat {
		tasks = append(tasks, task{"export --view heap", "export IN --view heap -o OUT.png", ""})
	}
	if filepath.Ext(in.name) != ".eventlog" {
		return tasks
	}
	return append(tasks,
		task{"show", "show IN", "show IN"},
		task{"show caps", "show caps IN", ""},
		task{"show threads", "show threads IN", ""},
		task{"show --json", "show IN --json", ""},
		task{"inc", "inc IN", "inc IN"},
		task{"validate", "validate IN", "validate threads IN"},
		task{"simulate threads", "simulate threads IN", ""},
		task{"profile threads", "profile threads IN", ""},
		task{"merge", "merge -o OUT.eventlog IN IN", "merge OUT.eventlog IN IN"},
		task{"cut", "cut IN -o OUT.eventlog --from 5ms --to 15ms", ""},
	)
}

// hasPeer keeps the peers, which hold a whole log in memory, to the inputs that they can manage.
func (t task) hasPeer(in input) bool {
	return t.peer != "" && (in.name == "mixed100.eventlog" || in.name == "mixed400.eventlog" && t.name == windowTask)
}

// title sets a command in code.
func (t task) title() string {
	if t.name == windowTask {
		return model.Capitalised(t.name)
	}
	return "`" + t.name + "`"
}

func (b *bench) timeCommands(ctx context.Context) {
	for _, in := range b.inputs() {
		tasks := slices.DeleteFunc(tasksFor(in), func(t task) bool {
			suits := in.format != "" || t.name == loadTask || t.name == in.also || t.hasPeer(in)
			return !suits || !b.filter.MatchString(in.name+"/"+t.name)
		})
		if len(tasks) == 0 || !b.takes(in) || ctx.Err() != nil {
			continue
		}
		if err := b.timeInput(ctx, in, tasks); err != nil {
			b.fail(in.name, err)
		}
	}
}

func (b *bench) timeInput(ctx context.Context, in input, tasks []task) error {
	path, err := b.provide(ctx, in.name)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	log.Printf("Timing commands on %s", in.name)
	yardstick, err := median(ctx, 3, "md5sum", path) // the first run may have to fill the cache
	if err != nil {
		return err
	}
	var most int64
	for _, t := range tasks {
		runs := map[size]int{small: 9, large: 3, tenTimes: 1}[in.size]
		ours, err := b.timeLine(ctx, t.timer(runs), b.fermata, t.line, path)
		if err != nil {
			b.fail(in.name+"/"+t.name, err)
			continue
		}
		if t.name == loadTask {
			b.loading.add(in.title(), humanize.Bytes(uint64(info.Size())), yardstick.wall.String(),
				ours.wall.String(), ratio(ours, yardstick), model.Bytes(ours.peak).String())
		}
		if t.name == in.also {
			cost := ratio(ours, yardstick) + " `md5sum`, " + model.Bytes(ours.peak).String()
			b.others.add("", t.title(), in.name, ours.wall.String(), cost)
		}
		if t.name != windowTask {
			most = max(most, ours.peak)
		} else if in.format != "" {
			b.memory.set("The window", in, mebibytes(ours.peak))
		}
		if in.format != "" {
			b.commands.set(t.title(), in, milliseconds(ours.wall))
		}
		if t.hasPeer(in) && !b.quick {
			b.timePeer(ctx, t, path, info.Size(), ours)
		}
	}
	if in.format != "" && most > 0 {
		b.memory.set("The most of any command", in, mebibytes(most))
	}
	return nil
}

// timer runs a program and measures it.
type timer func(ctx context.Context, program string, args ...string) (measurement, error)

func (t task) timer(runs int) timer {
	if t.name == windowTask {
		return untilIdle
	}
	return func(ctx context.Context, program string, args ...string) (measurement, error) {
		return median(ctx, runs, program, args...)
	}
}

// timeLine fills in a task's line and times it. What it writes is removed at once, since that may be gigabytes.
func (b *bench) timeLine(ctx context.Context, measure timer, program, line, input string) (measurement, error) {
	scratch, err := os.MkdirTemp(b.data, "output")
	if err != nil {
		return measurement{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	args := strings.Fields(line)
	for i, word := range args {
		args[i] = strings.NewReplacer("IN", input, "OUT", filepath.Join(scratch, "out"), "PAUSE", "GC Quantum").Replace(word)
	}
	return measure(ctx, program, args...)
}

func (b *bench) timePeer(ctx context.Context, t task, path string, size int64, ours measurement) {
	name := "ghc-events"
	if t.name == windowTask {
		name = "threadscope"
	}
	theirs, err := b.timeLine(ctx, t.timer(1), name, t.peer, path)
	if err != nil {
		b.fail(t.name+" by "+name, err)
		return
	}
	b.peers.add(t.title(), humanize.Bytes(uint64(size)), ours.String(), name, theirs.String(), ratio(theirs, ours))
}
