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
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"fermata/internal/outfile"
	"fermata/loaders/tuningfork/synthetic"
)

var errMissing = errors.New("skipped")

// input is a trace and the way to record it.
type input struct {
	name   string
	huge   bool // left out of a quick run
	record func(ctx context.Context, path string) error
}

func (b *bench) inputs() []input {
	const (
		unified = "-Xlog:gc*,safepoint:file=%s::filecount=0"
		trace   = "-Xlog:gc*=trace,safepoint:file=%s::filecount=0"
		legacy  = "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:%s"
	)
	return []input{
		{"small.eventlog", false, b.mixed("2 +RTS -N4")},
		{"mixed100.eventlog", false, b.mixed("100 +RTS -N4")},
		{"mixed400.eventlog", false, b.mixed("400 +RTS -N4")},
		{"mixed1000.eventlog", true, b.mixed("1000 +RTS -N4")},
		{"mixed4000.eventlog", true, b.mixed("4000 +RTS -N4")},
		// A parallel collection by 64 threads would take most of the time on a small machine.
		{"caps64.eventlog", true, b.mixed("100 +RTS -N64 -qn4")},
		{"small.log", false, b.churn("JAVA_HOME", unified, "0.5")},
		{"unified.log", false, b.churn("JAVA_HOME", unified, "60")},
		{"legacy.log", false, b.churn("JAVA8_HOME", legacy, "50")},
		{"trace-level.log", false, b.churn("JAVA_HOME", trace, "3")},
		{"wrapped.log", false, b.wrap("unified.log")},
		{"unified-1gb.log", true, b.repeat("unified.log", 1e9)},
		{"legacy-ten-times.log", true, b.repeat("legacy.log", 650e6)},
		{"small.trace", false, tuningFork(200 << 10)},
		{"large.trace", false, tuningFork(100 << 20)},
		{"ten-times.trace", true, tuningFork(1000 << 20)},
	}
}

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

func (b *bench) mixed(args string) func(context.Context, string) error {
	return func(ctx context.Context, path string) error {
		program := filepath.Join(b.data, "Mixed")
		err := command(ctx, "", "ghc", "-O", "-threaded", "-eventlog", "-rtsopts", "-outputdir", program+".build", "-o", program, "testdata/workloads/Mixed.hs")
		if err != nil {
			return err
		}
		return command(ctx, "", program, append(strings.Fields(args), "-l", "-ol"+path)...)
	}
}

// churn uses the JDK that an environment variable names. Only JAVA_HOME may be left to PATH.
func (b *bench) churn(variable, logging, seconds string) func(context.Context, string) error {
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

// wrap puts each line of a log into the JSON that Docker stores.
func (b *bench) wrap(name string) func(context.Context, string) error {
	return func(ctx context.Context, path string) error {
		plain, err := b.provide(ctx, name)
		if err != nil {
			return err
		}
		file, err := os.Open(plain)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return outfile.Write(path, nil, func(w io.Writer) error {
			lines, encoder := bufio.NewScanner(file), json.NewEncoder(w)
			for lines.Scan() {
				if err := encoder.Encode(map[string]string{"log": lines.Text() + "\n", "stream": "stdout", "time": "2025-01-01T00:00:00.000000000Z"}); err != nil {
					return err
				}
			}
			return lines.Err()
		})
	}
}

// repeat writes a log over and over up to a size, as a service that is restarted would. Recording a gigabyte takes a
// quarter of an hour.
func (b *bench) repeat(name string, size int) func(context.Context, string) error {
	return func(ctx context.Context, path string) error {
		once, err := b.provide(ctx, name)
		if err != nil {
			return err
		}
		text, err := os.ReadFile(once)
		if err != nil {
			return err
		}
		return outfile.Write(path, nil, func(w io.Writer) (err error) {
			for written := 0; written < size && err == nil; written += len(text) {
				_, err = w.Write(text)
			}
			return err
		})
	}
}

func tuningFork(size int64) func(context.Context, string) error {
	return func(_ context.Context, path string) error {
		return outfile.Write(path, nil, func(w io.Writer) error { return synthetic.Workload(w, size) })
	}
}
