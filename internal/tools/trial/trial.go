package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	// attempts is how often a case is recorded before it counts as spoiled, as by a loaded machine.
	attempts = 3
	runLimit = 2 * time.Minute
)

var errRunFailed = errors.New("the program failed")

// A trial holds the choices of the command line.
type trial struct {
	fermata, sources, keep, builds string
	replay                         bool
}

// A recording is a trace, and what the program and its runtime printed while making it.
type recording struct {
	path, content, output string
}

func outputPath(recording string) string { return recording + ".out" }

// try takes one case from source to result. An error means that the trial itself cannot go on.
func (t trial) try(ctx context.Context, c trialCase) (result, error) {
	r := result{trialCase: c}
	rt, err := runtimeNamed(c.runtime)
	if err != nil {
		return r, err
	}
	r.skipped = t.lacks(rt, c)
	if r.skipped != "" {
		return r, nil
	}
	rec, err := t.obtain(ctx, rt, c)
	if err != nil {
		return r, err
	}
	r.account = rt.account(rec)
	r.spoiled = spoiled(c, rec, r.account)
	s, err := t.stats(ctx, rec)
	if err != nil {
		return r, err
	}
	r.lead = s.lead()
	r.miss = judge(c, s, culpritThread(rec.output))
	if t.replay || c.healthy() || r.spoiled != "" || len(r.lead.Flags) == 0 {
		return r, nil
	}
	r.cure, err = t.tryCure(ctx, rt, c, r.lead)
	return r, err
}

func (t trial) lacks(rt runtime, c trialCase) string {
	if !t.replay {
		return rt.missing(c)
	}
	_, err := os.Stat(t.path(rt, c, ""))
	if err != nil {
		return "recording"
	}
	return ""
}

func (t trial) path(rt runtime, c trialCase, variant string) string {
	return filepath.Join(t.keep, c.set, c.runtime+"-"+c.Name+variant+rt.suffix())
}

func (t trial) folders(c trialCase) folders {
	return folders{
		source: filepath.Join(t.sources, c.set, c.runtime),
		common: filepath.Join(t.sources, "common"),
		build:  filepath.Join(t.builds, c.set, c.runtime, c.Program, fmt.Sprint("jdk", c.JDK)),
	}
}

// obtain gives the kept recording in a replay, and otherwise a fresh one.
func (t trial) obtain(ctx context.Context, rt runtime, c trialCase) (recording, error) {
	path := t.path(rt, c, "")
	if t.replay {
		return readRecording(path)
	}
	err := errors.Join(os.MkdirAll(t.folders(c).build, 0o755), os.MkdirAll(filepath.Dir(path), 0o755))
	if err == nil {
		err = rt.build(ctx, c, t.folders(c))
	}
	if err != nil {
		return recording{}, err
	}
	for attempt := 1; ; attempt++ {
		rec, err := t.record(ctx, rt, c, path, nil)
		if err != nil || attempt == attempts || spoiled(c, rec, rt.account(rec)) == "" {
			return rec, err
		}
	}
}

func (t trial) record(ctx context.Context, rt runtime, c trialCase, path string, cure []string) (recording, error) {
	// A JVM would rotate an old log aside, and Fermata would take it for a part of the new one.
	err := os.Remove(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return recording{}, err
	}
	at := t.folders(c)
	at.build, err = filepath.Abs(at.build)
	if err != nil {
		return recording{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	words := rt.command(c, at, filepath.Base(path), append(strings.Fields(c.Flags), cure...))
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = filepath.Dir(path)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"} // an eventlog holds the environment
	output, err := cmd.CombinedOutput()
	if err != nil {
		failure := fmt.Errorf("%w (%w); see %s", errRunFailed, err, outputPath(path))
		return recording{}, errors.Join(failure, os.WriteFile(outputPath(path), output, 0o644))
	}
	digest, err := rt.digest(ctx, path)
	if err != nil {
		return recording{}, err
	}
	err = os.WriteFile(outputPath(path), append(output, digest...), 0o644)
	if err != nil {
		return recording{}, err
	}
	return readRecording(path)
}

func readRecording(path string) (recording, error) {
	content, contentErr := os.ReadFile(path)
	output, outputErr := os.ReadFile(outputPath(path))
	return recording{path: path, content: string(content), output: string(output)}, errors.Join(contentErr, outputErr)
}

func (t trial) stats(ctx context.Context, rec recording) (stats, error) {
	var s stats
	output, err := exec.CommandContext(ctx, t.fermata, "stats", "--json", rec.path).Output()
	if err != nil {
		return s, fmt.Errorf("%s stats --json %s: %w", t.fermata, rec.path, err)
	}
	err = json.Unmarshal(output, &s)
	return s, err
}

// tryCure runs the program again with the flags that the finding advises.
func (t trial) tryCure(ctx context.Context, rt runtime, c trialCase, lead finding) (*cure, error) {
	before, err := readRecording(t.path(rt, c, ""))
	if err != nil {
		return nil, err
	}
	after, err := t.record(ctx, rt, c, t.path(rt, c, "-cured"), lead.Flags)
	if errors.Is(err, errRunFailed) {
		return &cure{miss: fmt.Sprintf("under %v, %v", lead.Flags, err)}, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	s, err := t.stats(ctx, after)
	if err != nil {
		return nil, err
	}
	return &cure{
		miss:     judgeCure(lead, s, before.output, after.output),
		measured: &outcome{Collections: rt.collections(after, s), GCShare: rt.account(after).share},
	}, nil
}

// culpritThread gives the number of the unlabelled thread that the program says is at fault.
func culpritThread(output string) string {
	match := regexp.MustCompile(`culprit ThreadId (\d+)`).FindStringSubmatch(output)
	if match == nil {
		return "unknown"
	}
	return match[1]
}
