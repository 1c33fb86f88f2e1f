package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ghc records eventlogs of Haskell programs.
type ghc struct{}

func (ghc) missing(trialCase) string { return firstMissing("ghc", "ghc-events") }

func (ghc) suffix() string { return ".eventlog" }

func (ghc) build(ctx context.Context, c trialCase, at folders) error {
	return compile(ctx, "ghc", "-O", "-threaded", "-eventlog", "-rtsopts", "-i"+at.common,
		"-outputdir", at.build, "-o", filepath.Join(at.build, c.Program), filepath.Join(at.source, c.Program+".hs"))
}

func (ghc) command(c trialCase, at folders, recording string, flags []string) []string {
	return append([]string{filepath.Join(at.build, c.Program), "+RTS", "-l", "-ol" + recording, "-s"}, flags...)
}

// digest lists the stops as ghc-events sees them, since +RTS -s leaves out the wait for capabilities to stop.
func (ghc) digest(ctx context.Context, recording string) (string, error) {
	content, err := os.ReadFile(recording)
	if err != nil {
		return "", err
	}
	// In a log begun late, GHC 9.0 writes an empty block before the header, which ghc-events refuses.
	header := max(0, bytes.Index(content, []byte("hdrb")))
	show := exec.CommandContext(ctx, "ghc-events", "show", "/dev/stdin")
	show.Stdin = bytes.NewReader(content[header:])
	events, err := show.Output()
	if err != nil {
		return "", fmt.Errorf("ghc-events show %s: %w", recording, err)
	}
	return listStops(string(events))
}

// listStops gives a line for each stretch from a request for a collection to its end.
func listStops(events string) (string, error) {
	var list strings.Builder
	var requested int64
	event := regexp.MustCompile(`^(\d+): cap \d+: (requesting|finished) (\w+ )?GC`)
	for line := range strings.Lines(events) {
		match := event.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		at, err := strconv.ParseInt(match[1], 10, 64)
		if err != nil {
			return "", err
		}
		switch {
		case match[2] == "requesting" && requested == 0:
			requested = at
		case match[2] == "finished" && requested != 0:
			fmt.Fprintf(&list, "stop: %d ns\n", at-requested)
			requested = 0
		}
	}
	return list.String(), nil
}

func (ghc) account(r recording) account {
	stops := durations(`stop: (\d+) ns`, r.output, time.Nanosecond)
	return newAccount(stops, durations(`Total +time .*\( *([\d.]+)s elapsed`, r.output, time.Second))
}

func (ghc) collections(_ recording, s stats) int { return s.Pauses.Count }
