//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"fermata/model"
)

// goBenchmark is a Benchmark function, and the environment variable by which it takes a trace, if it takes one.
type goBenchmark struct{ folder, name, variable string }

// findGoBenchmarks reads the tests, which is far quicker than building them all to ask.
func findGoBenchmarks() (found []goBenchmark, err error) {
	function, variable := regexp.MustCompile(`(?m)^func Benchmark(\w+)`), regexp.MustCompile(`FERMATA_BENCH_(FILE|EVENTLOG|LOGS)`)
	err = filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && file != "." && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := os.ReadFile(file)
		starts := function.FindAllSubmatchIndex(source, -1)
		for _, at := range starts {
			body, _, _ := strings.Cut(string(source[at[0]:]), "\n}\n")
			// A variable that is read before the first benchmark serves all of the file's.
			takes := variable.FindString(body + string(source[:starts[0][0]]))
			found = append(found, goBenchmark{filepath.Dir(file), string(source[at[2]:at[3]]), takes})
		}
		return err
	})
	return found, err
}

// inputsFor returns the traces to run a benchmark on, or one empty name if it makes its own.
func (b *bench) inputsFor(benchmark goBenchmark) []string {
	switch {
	case benchmark.variable == "":
		return []string{""}
	case benchmark.variable == "FERMATA_BENCH_LOGS":
		return []string{"unified.log", "legacy.log"}
	case benchmark.variable == "FERMATA_BENCH_EVENTLOG" || b.quick:
		return []string{"mixed400.eventlog"}
	}
	return []string{"small.eventlog", "mixed400.eventlog", "mixed4000.eventlog", "caps64.eventlog",
		"small.log", "unified.log", "unified-1gb.log", "small.trace", "large.trace", "ten-times.trace"}
}

func (b *bench) runGoBenchmarks(ctx context.Context) {
	benchmarks, err := findGoBenchmarks()
	if err != nil {
		b.fail("go", err)
	}
	results := table{headings: []string{"Package", "Benchmark", "Input", "Time", "Also"}}
	for _, benchmark := range benchmarks {
		for _, input := range b.inputsFor(benchmark) {
			row := path.Join("go", benchmark.folder, benchmark.name, input)
			if !b.filter.MatchString(row) || ctx.Err() != nil {
				continue
			}
			if err := b.runGoBenchmark(ctx, &results, benchmark, input); err != nil {
				b.fail(row, err)
			}
		}
	}
}

func (b *bench) runGoBenchmark(ctx context.Context, results *table, benchmark goBenchmark, input string) error {
	cmd := exec.CommandContext(ctx, "go", "test", "./"+benchmark.folder, "-run", "^$", "-bench", "^Benchmark"+benchmark.name+"$", "-timeout", "0")
	if b.quick {
		cmd.Args = append(cmd.Args, "-benchtime", "200ms")
	}
	if input != "" {
		trace, err := b.provide(ctx, input)
		if err != nil {
			return err
		}
		cmd.Env = append(os.Environ(), benchmark.variable+"="+trace)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	lines := regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op(.*)$`).FindAllStringSubmatch(string(output), -1)
	if lines == nil {
		return fmt.Errorf("%w: it gave no result", errMissing)
	}
	for _, line := range lines {
		nanoseconds, _ := strconv.ParseFloat(line[2], 64) // the pattern admits only numbers
		metrics := strings.Split(strings.TrimSpace(line[3]), "\t")
		for i := range metrics {
			metrics[i] = strings.TrimSpace(metrics[i])
		}
		results.print(benchmark.folder, line[1], input, model.Time(nanoseconds).String(), strings.Join(metrics, ", "))
	}
	return nil
}
