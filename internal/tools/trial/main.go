// Trial examines Fermata's verdicts. It records programs with a planted fault and healthy ones, checks what
// `fermata stats --json` says of each, and runs them again with the advised flags. See docs/trial.md.
//
// It knows Fermata only by its command line, so that it shares no mistake with the rules that it examines.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
)

var errBelowBar = errors.New("the verdicts are below the bar")

func main() {
	var t trial
	flag.StringVar(&t.fermata, "fermata", "bin/fermata-headless", "the `program` to examine")
	flag.StringVar(&t.sources, "cases", "testdata/trial", "the `folder` of programs and cases")
	flag.StringVar(&t.keep, "keep", ".cache/trial", "the `folder` in which recordings are kept")
	flag.StringVar(&t.builds, "builds", ".cache/trial/build", "the `folder` in which programs are built")
	flag.BoolVar(&t.replay, "replay", false, "judge the kept recordings, and try no cures")
	set := flag.String("set", "", "only this `set`: practice or held-out")
	pick := flag.String("run", "", "only the cases whose RUNTIME/NAME matches this `regexp`")
	flag.Parse()

	err := run(t, *set, *pick)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "trial:", err)
	if errors.Is(err, errBelowBar) {
		os.Exit(1)
	}
	os.Exit(2)
}

func run(t trial, set, pick string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	pattern, err := regexp.Compile(pick)
	if err != nil {
		return err
	}
	cases, err := loadCases(t.sources, set, pattern)
	if err != nil {
		return err
	}
	var results []result
	printHeading()
	for _, c := range cases {
		r, err := t.try(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.id(), err)
		}
		printRow(r)
		results = append(results, r)
	}
	passed := true
	for _, s := range scoreSets(results) {
		printScore(s)
		passed = passed && s.meetsBar()
	}
	if !passed {
		return errBelowBar
	}
	return nil
}
