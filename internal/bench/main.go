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
	runs          int
	failures      []error
}

func main() {
	log.SetFlags(0)
	b := bench{filter: regexp.MustCompile("")}
	flag.StringVar(&b.fermata, "fermata", "bin/fermata", "the `program` to time")
	flag.StringVar(&b.data, "data", ".cache/bench", "the `folder` for inputs, which are recorded only if they are not there")
	flag.BoolVar(&b.quick, "quick", false, "leave out the largest inputs and the peers, and run each Go benchmark briefly")
	flag.IntVar(&b.runs, "runs", 3, "how often to run each command; the median counts")
	flag.Func("filter", "run only the rows whose INPUT/COMMAND or go/PACKAGE/BENCHMARK matches this `pattern`", func(pattern string) (err error) {
		b.filter, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.data, err = filepath.Abs(b.data); err != nil {
		return err
	}
	if err := os.MkdirAll(b.data, 0o777); err != nil {
		return err
	}
	fmt.Printf("%s, %d cores, %s. Each time is the median of %d runs with a warm file cache; a peer runs once.\n",
		processor(), runtime.NumCPU(), runtime.Version(), b.runs)
	b.timeCommands(ctx)
	b.runGoBenchmarks(ctx)
	return errors.Join(append(b.failures, ctx.Err())...)
}

// fail notes a row that has no result. One that lacks a program is only skipped.
func (b *bench) fail(row string, err error) {
	if log.Printf("%s: %v", row, err); !errors.Is(err, errMissing) {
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
