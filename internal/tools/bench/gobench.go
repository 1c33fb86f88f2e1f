//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

// goBenchmark is a Benchmark function, and the environment variable by which it takes a trace, if it takes one.
type goBenchmark struct{ folder, name, variable string }

// findGoBenchmarks reads the tests, which is far quicker than building them all to ask.
func findGoBenchmarks() (found []goBenchmark, err error) {
	function := regexp.MustCompile(`(?m)^func Benchmark(\w+)`)
	variable := regexp.MustCompile(`"FERMATA_BENCH_(FILE|EVENTLOG|LOGS|GO)"`)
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
			takes := strings.Trim(variable.FindString(body+string(source[:starts[0][0]])), `"`)
			found = append(found, goBenchmark{filepath.Dir(file), string(source[at[2]:at[3]]), takes})
		}
		return err
	})
	return found, err
}

// inputsFor returns the traces to run a benchmark on, or one with no name if it makes its own.
func (b *bench) inputsFor(benchmark goBenchmark) []input {
	if benchmark.variable == "" {
		return []input{{}}
	}
	return slices.DeleteFunc(b.inputs(), func(in input) bool {
		switch benchmark.variable {
		case "FERMATA_BENCH_LOGS":
			return in.name != "unified.log" && in.name != "legacy.log"
		case "FERMATA_BENCH_EVENTLOG":
			return in.name != "mixed400.eventlog"
		case "FERMATA_BENCH_GO":
			return in.name != "flood-go.trace"
		}
		special := map[string]string{"caps64.eventlog": "Frame", "threads.eventlog": "Window"}
		return !b.takes(in) || in.format == "" && benchmark.name != special[in.name]
	})
}

func (b *bench) runGoBenchmarks(ctx context.Context) {
	benchmarks, err := findGoBenchmarks()
	if err != nil {
		b.fail("go", err)
	}
	for _, benchmark := range benchmarks {
		for _, in := range b.inputsFor(benchmark) {
			row := path.Join("go", benchmark.folder, benchmark.name, in.name)
			if !b.filter.MatchString(row) || ctx.Err() != nil {
				continue
			}
			log.Printf("Timing %s", row)
			if err := b.runGoBenchmark(ctx, benchmark, in); err != nil {
				b.fail(row, err)
			}
		}
	}
}

// testProgram builds a package's tests once, since linking the window takes longer than most benchmarks.
func (b *bench) testProgram(ctx context.Context, folder string) (string, error) {
	program := filepath.Join(b.data, strings.ReplaceAll("fermata/"+folder, "/", "-")+".test")
	if slices.Contains(b.built, program) {
		return program, nil
	}
	if err := command(ctx, "", "go", "test", "-c", "-o", program, "./"+folder); err != nil {
		return "", err
	}
	b.built = append(b.built, program)
	return program, nil
}

var (
	resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op(.*)$`)
	ownTiming  = regexp.MustCompile(`([\d.]+) (median|p99|processor)-ms`) // takes the place of the mean
)

func (b *bench) runGoBenchmark(ctx context.Context, benchmark goBenchmark, in input) error {
	program, err := b.testProgram(ctx, benchmark.folder)
	if err != nil {
		return err
	}
	length := "1s"
	if b.quick || benchmark.name == "Window" { // which has dozens of parts
		length = "200ms"
	}
	cmd := exec.CommandContext(ctx, program, "-test.run", "^$", "-test.bench", "^Benchmark"+benchmark.name+"$", "-test.benchtime", length)
	cmd.Dir = benchmark.folder
	if in.name != "" {
		trace, err := b.provide(ctx, in.name)
		if err != nil {
			return err
		}
		cmd.Env = append(os.Environ(), benchmark.variable+"="+trace)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	lines := resultLine.FindAllStringSubmatch(string(output), -1)
	if lines == nil {
		return fmt.Errorf("%w: it gave no result", errMissing)
	}
	for _, line := range lines {
		nanoseconds, _ := strconv.ParseFloat(line[2], 64) // the pattern admits only numbers
		b.note(benchmark, in, strings.ReplaceAll(line[1], "_", " "), model.Time(nanoseconds), line[3])
	}
	return nil
}

// note puts a result in the grid of the window if its benchmark takes every format, and else in the list.
func (b *bench) note(benchmark goBenchmark, in input, name string, mean model.Time, metrics string) {
	if benchmark.variable != "FERMATA_BENCH_FILE" || in.format == "" {
		words := strings.Fields(strings.ReplaceAll(strings.TrimSpace(metrics), "\t", ", "))
		b.others.add(benchmark.folder, name, in.name, mean.String(), strings.Join(words, " "))
		return
	}
	job := model.Capitalised(strings.TrimPrefix(name, "Window/"))
	timings := ownTiming.FindAllStringSubmatch(metrics, -1)
	for _, metric := range timings {
		value, _ := strconv.ParseFloat(metric[1], 64)
		b.window.set(job+", "+metric[2], in, figure(value))
	}
	if timings == nil {
		b.window.set(job, in, milliseconds(mean))
	}
}
