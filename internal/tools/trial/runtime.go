package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// A runtime builds and runs the programs of the case folders that bear its name.
type runtime interface {
	// missing names what the machine lacks for the case, or is empty.
	missing(c trialCase) string
	// suffix ends the names of recordings.
	suffix() string
	build(ctx context.Context, c trialCase, at folders) error
	// command runs the program into the recording. The flags are the case's own, then those of a cure.
	command(c trialCase, at folders, recording string, flags []string) []string
	// digest gives what account needs from a recording that is not text. It is kept with the program's output.
	digest(ctx context.Context, recording string) (string, error)
	// account reads the runtime's own figures, which owe nothing to Fermata.
	account(r recording) account
	// collections counts what a cure's prediction counts.
	collections(r recording, s stats) int
}

// folders are where a case's source is, what the sources share, and where the program is built.
type folders struct{ source, common, build string }

// An account is the runtime's own word on how long it stopped the program.
type account struct {
	share   float64
	longest time.Duration
}

func runtimeNamed(name string) (runtime, error) {
	switch name {
	case "ghc":
		return ghc{}, nil
	case "jvm":
		return jvm{}, nil
	case "jfr":
		return jfr{}, nil
	case "go":
		return golang{}, nil
	}
	return nil, fmt.Errorf("no runtime is called %s", name)
}

func compile(ctx context.Context, compiler string, args ...string) error {
	output, err := exec.CommandContext(ctx, compiler, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", compiler, err, output)
	}
	return nil
}

// firstMissing names the first program that is not installed, or is empty.
func firstMissing(programs ...string) string {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return program
		}
	}
	return ""
}

// durations gives the pattern's first group in each match, a number of the given unit.
func durations(pattern, text string, unit time.Duration) []time.Duration {
	var found []time.Duration
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		number, err := strconv.ParseFloat(match[1], 64)
		if err == nil {
			found = append(found, time.Duration(number*float64(unit)))
		}
	}
	return found
}

// newAccount relates the stops to the length of the run. With no stops or no length, the share is zero.
func newAccount(stops, elapsed []time.Duration) account {
	var a account
	for _, d := range stops {
		a.longest = max(a.longest, d)
		if len(elapsed) > 0 {
			a.share += d.Seconds() / elapsed[0].Seconds()
		}
	}
	return a
}
