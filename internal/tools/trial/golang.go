package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// golang records execution traces of Go programs. Their flags are environment variables.
type golang struct{}

func (golang) missing(trialCase) string { return firstMissing("go") }

func (golang) suffix() string { return ".trace" }

// build copies the sources side by side, since go build takes files from one folder only.
func (golang) build(ctx context.Context, c trialCase, at folders) error {
	args := []string{"build", "-trimpath", "-o", filepath.Join(at.build, c.Program)}
	for _, source := range []string{filepath.Join(at.source, c.Program+".go"), filepath.Join(at.common, "work.go")} {
		text, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		copied := filepath.Join(at.build, filepath.Base(source))
		err = os.WriteFile(copied, text, 0o644)
		if err != nil {
			return err
		}
		args = append(args, copied)
	}
	return compile(ctx, "go", args...)
}

func (golang) command(c trialCase, at folders, recording string, flags []string) []string {
	return slices.Concat([]string{"env", "GOMAXPROCS=2"}, flags, []string{filepath.Join(at.build, c.Program), recording})
}

func (golang) digest(context.Context, string) (string, error) { return "", nil }

// account has the pauses of the last 256 cycles, which is all that runtime.MemStats keeps.
func (golang) account(r recording) account {
	stops := durations(`stop: (\d+) ns`, r.output, time.Nanosecond)
	return newAccount(stops, durations(`elapsed: (\d+) ns`, r.output, time.Nanosecond))
}

func (golang) collections(_ recording, s stats) int { return s.Pauses.Count / 2 }
