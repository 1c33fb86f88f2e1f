//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fermata/internal/outfile"
	"fermata/loaders/tuningfork/synthetic"
)

var errMissing = errors.New("skipped")

// size is the class of an input.
type size int

const (
	small size = iota
	large
	tenTimes
	sizes
)

const regionFormat, tuningForkFormat, gcspyFormat = "G1 regions", "TuningFork", "GCSpy"

// input is a trace and the way to record it.
type input struct {
	name   string
	format string // its column in the grids; one with none is only loaded and painted
	size   size
	about  string // what sets one with no format apart
	also   string // a task that such an input is timed on, beside loading
	record recorder
}

type recorder func(ctx context.Context, path string) error

func (in input) title() string { return in.format + in.about }

func (b *bench) inputs() (all []input) {
	const (
		unified = "-Xlog:gc*,safepoint:file=%s::filecount=0"
		plain   = "-Xlog:gc:file=%s::filecount=0"
		trace   = "-Xlog:gc*=trace,safepoint:file=%s::filecount=0"
		regions = "-Xlog:gc*,gc+heap+region=trace,gc+region=trace:file=%s::filecount=0"
		legacy  = "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:%s"
	)
	family := func(format string, names [sizes]string, recorders ...recorder) {
		for class, name := range names {
			all = append(all, input{name: name, format: format, size: size(class), record: recorders[class]})
		}
	}
	logs := func(format, stem, jdk, logging, briefly, long string) {
		names := [sizes]string{stem + "-small.log", stem + ".log", stem + "-ten-times.log"}
		family(format, names, b.churn(jdk, logging, briefly), b.churn(jdk, logging, long), b.repeat(names[large], 10))
	}
	extra := func(about, name string, record recorder) {
		all = append(all, input{name: name, size: large, about: about, record: record})
	}
	family("Eventlog", [...]string{"small.eventlog", "mixed400.eventlog", "mixed4000.eventlog"},
		b.mixed("2 +RTS -N4"), b.mixed("400 +RTS -N4"), b.mixed("4000 +RTS -N4"))
	extra("Eventlog, for the peers", "mixed100.eventlog", b.mixed("100 +RTS -N4"))
	// A parallel collection by 64 threads would take most of the time on a small machine.
	extra("Eventlog, 64 capabilities", "caps64.eventlog", b.mixed("100 +RTS -N64 -qn4"))
	all = append(all, input{
		name: "threads.eventlog", size: large, about: "Eventlog, a million labelled threads", also: "report",
		record: b.haskell("Crowds", "threads 1000000 +RTS -N2"),
	})
	extra("Eventlog, a million span names", "names.eventlog", b.haskell("Crowds", "names 1000000 +RTS -N2"))
	logs("Unified", "unified", "JAVA_HOME", unified, "0.5", "60")
	extra("Unified, at trace level", "trace-level.log", b.churn("JAVA_HOME", trace, "3"))
	extra("Unified, in Docker's JSON", "wrapped.log", b.derive("unified.log", asDockerJSON))
	extra("Unified, a line a pause", "plain-once.log", b.churn("JAVA_HOME", plain, "20"))
	extra("Unified, a line a pause", "plain.log", b.repeat("plain-once.log", 50))
	logs("Legacy", "legacy", "JAVA8_HOME", legacy, "0.5", "50")
	logs(regionFormat, "regions", "JAVA_HOME", regions, "0.05", "6")
	family(tuningForkFormat, [...]string{"small.trace", "large.trace", "ten-times.trace"},
		generate(tuningFork, 200<<10), generate(tuningFork, 100<<20), generate(tuningFork, 1000<<20))
	family(gcspyFormat, [...]string{"small.gcspy", "large.gcspy", "ten-times.gcspy"},
		generate(writeGCSpy, 500<<10), generate(writeGCSpy, 100<<20), generate(writeGCSpy, 1000<<20))
	family("Flight Recorder", [...]string{"small.jfr", "flood.jfr", "flood-ten-times.jfr"},
		b.flightRecording("Shop lock 2"), b.flightRecording("Shop flood 120 7"), b.repeat("flood.jfr", 10))
	extra("Flight Recorder, rich in stacks", "stacks.jfr", b.flightRecording("Stacks 300000"))
	family("Go trace", [...]string{"small-go.trace", "flood-go.trace", "ten-times-go.trace"},
		goFlood(5), goFlood(2400), goFlood(24000))
	return all
}

// goFlood records some thousands of requests. Each thousand takes about 45 kB.
func goFlood(thousands int) recorder {
	return func(ctx context.Context, path string) error {
		return command(ctx, "", "go", "run", "testdata/workloads/flood.go", strconv.Itoa(1000*thousands), path)
	}
}

// takes leaves the largest inputs out of a quick run.
func (b *bench) takes(in input) bool { return !b.quick || in.size != tenTimes }

// provide returns the path of an input, which it records first if need be.
func (b *bench) provide(ctx context.Context, name string) (string, error) {
	path := filepath.Join(b.data, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Printf("Recording %s", name)
	inputs, unfinished := b.inputs(), path+".part"
	defer func() { _ = os.Remove(unfinished) }()
	if err := inputs[slices.IndexFunc(inputs, func(in input) bool { return in.name == name })].record(ctx, unfinished); err != nil {
		return "", err
	}
	return path, os.Rename(unfinished, path)
}

// command runs a program for its effect.
func command(ctx context.Context, dir, program string, args ...string) error {
	if err := require(program); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

func (b *bench) mixed(args string) recorder { return b.haskell("Mixed", args) }

func (b *bench) haskell(name, args string) recorder {
	return func(ctx context.Context, path string) error {
		program := filepath.Join(b.data, name)
		err := command(ctx, "", "ghc", "-O", "-threaded", "-eventlog", "-rtsopts",
			"-outputdir", program+".build", "-o", program, "testdata/workloads/"+name+".hs")
		if err != nil {
			return err
		}
		return command(ctx, "", program, append(strings.Fields(args), "-l", "-ol"+path)...)
	}
}

// churn uses the JDK that an environment variable names. Only JAVA_HOME may be left to PATH.
func (b *bench) churn(variable, logging, seconds string) recorder {
	return func(ctx context.Context, path string) error {
		tools := ""
		if home := os.Getenv(variable); home != "" {
			tools = filepath.Join(home, "bin")
		} else if variable != "JAVA_HOME" {
			return fmt.Errorf("%w for want of %s", errMissing, variable)
		}
		if err := command(ctx, "", filepath.Join(tools, "javac"), "-d", b.data, "testdata/workloads/Churn.java"); err != nil {
			return err
		}
		args := "-Xmx96m -Xmn4m -XX:+UseG1GC -cp . " + fmt.Sprintf(logging, filepath.Base(path)) + " Churn " + seconds
		return command(ctx, b.data, filepath.Join(tools, "java"), strings.Fields(args)...)
	}
}

// flightRecording runs a program of testdata/workloads, with its arguments.
func (b *bench) flightRecording(line string) recorder {
	return func(ctx context.Context, path string) error {
		java := "java"
		if home := os.Getenv("JAVA_HOME"); home != "" {
			java = filepath.Join(home, "bin", java)
		}
		args := strings.Fields(line)
		args[0] = filepath.Join("testdata", "workloads", args[0]+".java")
		options := []string{"-Xmx256m", "-XX:+UseG1GC", "-XX:StartFlightRecording=settings=profile,maxsize=0,filename=" + path}
		return command(ctx, "", java, append(options, args...)...)
	}
}

// derive makes an input from another. That is not read whole: Linux counts our own peak memory as that of each
// program we start.
func (b *bench) derive(name string, convert func(io.Writer, *os.File) error) recorder {
	return func(ctx context.Context, path string) error {
		original, err := b.provide(ctx, name)
		if err != nil {
			return err
		}
		file, err := os.Open(original)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return outfile.Write(path, outfile.Inputs{}, func(w io.Writer) error { return convert(w, file) })
	}
}

// asDockerJSON puts each line of a log into the JSON that Docker stores.
func asDockerJSON(w io.Writer, file *os.File) error {
	lines, encoder := bufio.NewScanner(file), json.NewEncoder(w)
	for lines.Scan() {
		line := map[string]string{"log": lines.Text() + "\n", "stream": "stdout", "time": "2025-01-01T00:00:00.000000000Z"}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return lines.Err()
}

// repeat writes a log over and over, as a service that is restarted would. Recording a gigabyte takes a quarter of an hour.
func (b *bench) repeat(name string, times int) recorder {
	return b.derive(name, func(w io.Writer, file *os.File) (err error) {
		for i := 0; i < times && err == nil; i++ {
			_, err = io.Copy(w, io.NewSectionReader(file, 0, math.MaxInt64))
		}
		return err
	})
}

func tuningFork(w io.Writer, size int) error { return synthetic.Workload(w, int64(size)) }

func generate(write func(w io.Writer, size int) error, size int) recorder {
	return func(_ context.Context, path string) error {
		return outfile.Write(path, outfile.Inputs{}, func(w io.Writer) error { return write(w, size) })
	}
}
