//go:build linux

// Bench records large traces with real runtimes, times Fermata on them beside md5sum and its peers, and prints the
// results as Markdown. Run it from the root of the module, as "make bench" does.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
)

type bench struct {
	fermata, data string
	filter        *regexp.Regexp
	quick         bool
	failures      []error
	built         []string // test programs

	loading, peers, others   table
	commands, memory, window grid
}

func main() {
	log.SetFlags(0)
	b := bench{
		filter:   regexp.MustCompile(""),
		loading:  table{title: "Loading", headings: []string{"Input", "Size", "`md5sum`", "`" + loadTask + "`", "Ratio", "Peak memory"}},
		peers:    table{title: "Beside the peers", headings: []string{"Job", "Eventlog", "Fermata", "Peer", "It takes", "Speed-up"}},
		others:   table{title: "Other benchmarks", headings: []string{"Package", "Benchmark", "Input", "Time", "Also"}},
		commands: grid{title: "Commands, in milliseconds"},
		memory:   grid{title: "Peak memory, in MiB"},
		window:   grid{title: "The window, in milliseconds"},
	}
	flag.StringVar(&b.fermata, "fermata", "bin/fermata", "the `program` to time")
	flag.StringVar(&b.data, "data", ".cache/bench", "the `folder` for inputs, which are recorded only if they are not there")
	flag.BoolVar(&b.quick, "quick", false, "leave out the largest inputs and the peers, and run each Go benchmark briefly")
	const filterUsage = "run only the rows whose INPUT/COMMAND or go/PACKAGE/BENCHMARK matches this `pattern`"
	flag.Func("filter", filterUsage, func(pattern string) (err error) {
		b.filter, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	b.data, err = filepath.Abs(b.data)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.data, 0o777); err != nil {
		return err
	}
	fmt.Printf("%s, %d cores, %s\n", processor(), runtime.NumCPU(), runtime.Version())
	b.timeCommands(ctx)
	b.loading.print()
	b.peers.print()
	b.commands.print()
	b.memory.print()
	b.runGoBenchmarks(ctx)
	b.window.print()
	b.others.print()
	return errors.Join(append(b.failures, ctx.Err())...)
}

// fail notes a row that has no result. One that lacks a program is only skipped.
func (b *bench) fail(row string, err error) {
	log.Printf("%s: %v", row, err)
	if !errors.Is(err, errMissing) {
		b.failures = append(b.failures, fmt.Errorf("%s failed", row))
	}
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the architecture will do
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		return string(model[1])
	}
	return runtime.GOARCH
}
