//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"fermata/model"
)

// task is a command to time. In its lines IN stands for the input, OUT starts the name of an output,
// and PAUSE is the name of a timer.
type task struct {
	name, line string
	peer       string // the same job for ghc-events, or "threadscope"
}

func tasksFor(in input) []task {
	tasks := []task{
		{"stats", "stats IN --json", "threadscope"},
		{"stats-text", "stats IN", ""},
		{"export", "export IN -o OUT.png", ""},
		{"check", "check IN --max-pause 1h", ""},
		{"compare", "compare IN IN", ""},
		{"report", "report IN -o OUT.html", ""},
		{"convert-csv", "convert IN -o OUT.csv", ""},
	}
	if !in.huge { // its output is several times the size of the input
		tasks = append(tasks, task{"convert-json", "convert IN -o OUT.json", ""})
	}
	if filepath.Ext(in.name) == ".trace" { // which does not say what a pause is
		for i := range tasks {
			tasks[i].line += " --pauses PAUSE"
		}
	}
	if filepath.Ext(in.name) != ".eventlog" {
		return tasks
	}
	return append(tasks,
		task{"show", "show IN", "show IN"},
		task{"show-threads", "show threads IN", ""},
		task{"show-json", "show IN --json", ""},
		task{"inc", "inc IN", "inc IN"},
		task{"validate", "validate IN", "validate threads IN"},
		task{"simulate", "simulate threads IN", ""},
		task{"profile", "profile threads IN", ""},
		task{"merge", "merge -o OUT.eventlog IN IN", "merge OUT.eventlog IN IN"},
		task{"cut", "cut IN -o OUT.eventlog --from 5ms --to 15ms", ""},
	)
}

// hasPeer keeps the peers, which hold a whole log in memory, to the inputs that they can manage.
func (t task) hasPeer(in input) bool {
	return t.peer != "" && (in.name == "mixed100.eventlog" || in.name == "mixed400.eventlog" && t.peer == "threadscope")
}

func (b *bench) timeCommands(ctx context.Context) {
	results := table{headings: []string{"Input", "Size", "Command", "Time", "CPU", "Peak memory", "× md5sum", "Peer", "Its time", "Its memory", "Speed-up"}}
	for _, in := range b.inputs() {
		tasks := slices.DeleteFunc(tasksFor(in), func(t task) bool { return !b.filter.MatchString(in.name + "/" + t.name) })
		if len(tasks) == 0 || b.quick && in.huge || ctx.Err() != nil {
			continue
		}
		if err := b.timeInput(ctx, &results, in, tasks); err != nil {
			b.fail(in.name, err)
		}
	}
}

func (b *bench) timeInput(ctx context.Context, results *table, in input, tasks []task) error {
	path, err := b.provide(ctx, in.name)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(b.data, "output")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	expand := func(line string) (args []string) {
		for word := range strings.FieldsSeq(line) {
			args = append(args, strings.NewReplacer("IN", path, "PAUSE", "GC Quantum", "OUT", filepath.Join(scratch, "out")).Replace(word))
		}
		return args
	}
	yardstick, err := median(ctx, max(b.runs, 3), "md5sum", path) // the first run may have to fill the cache
	if err != nil {
		return err
	}
	cells := func(name string, m measurement) []string {
		return []string{in.name, humanize.Bytes(uint64(info.Size())), name, m.wall.String(), m.cpu.String(), model.Bytes(m.peak).String(), ratio(m, yardstick)}
	}
	results.print(cells("md5sum", yardstick)...)
	for _, t := range tasks {
		ours, err := median(ctx, b.runs, b.fermata, expand(t.line)...)
		if err != nil {
			b.fail(in.name+"/"+t.name, err)
			continue
		}
		row := cells(t.name, ours)
		if t.hasPeer(in) && !b.quick {
			if name, theirs, err := timePeer(ctx, t.peer, expand(t.peer), path); err != nil {
				b.fail(in.name+"/"+t.name+" by "+name, err)
			} else {
				row = append(row, name, theirs.wall.String(), model.Bytes(theirs.peak).String(), ratio(theirs, ours)+"×")
			}
		}
		results.print(row...)
	}
	return nil
}

func timePeer(ctx context.Context, peer string, args []string, path string) (name string, m measurement, err error) {
	if peer == "threadscope" {
		m, err = untilIdle(ctx, peer, path)
		return "ThreadScope", m, err
	}
	m, err = median(ctx, 1, "ghc-events", args...)
	return "ghc-events", m, err
}

func ratio(a, b measurement) string { return fmt.Sprintf("%.1f", float64(a.wall)/float64(b.wall)) }

// table prints Markdown a row at a time, and nothing if it gets no row.
type table struct {
	headings []string
	started  bool
}

func (t *table) print(cells ...string) {
	if !t.started {
		t.started = true
		fmt.Printf("\n| %s |\n|%s\n", strings.Join(t.headings, " | "), strings.Repeat("---|", len(t.headings)))
	}
	fmt.Printf("| %s |\n", strings.Join(append(cells, make([]string, len(t.headings)-len(cells))...), " | "))
}
