package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/spf13/viper"
)

// A trialCase is one way to run one program, and the verdict that it deserves. docs/trial.md explains the keys.
type trialCase struct {
	Name, Program, Flags string
	JDK                  int
	Log                  string

	Finding                      []string
	Culprit, Cure, Never, Advice string

	Shows   string
	Stopped float64

	set, runtime string
}

func (c trialCase) id() string { return c.runtime + "/" + c.Name }

func (c trialCase) healthy() bool { return len(c.Finding) == 0 }

// loadCases reads SET/RUNTIME/cases.toml below the folder, and keeps the chosen cases.
func loadCases(folder, onlySet string, pick *regexp.Regexp) ([]trialCase, error) {
	var chosen []trialCase
	for _, set := range []string{"practice", "held-out"} {
		if onlySet != "" && set != onlySet {
			continue
		}
		files, err := filepath.Glob(filepath.Join(folder, set, "*", "cases.toml"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			cases, err := readCases(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			for _, c := range cases {
				c.set = set
				c.runtime = filepath.Base(filepath.Dir(file))
				if pick.MatchString(c.id()) {
					chosen = append(chosen, c)
				}
			}
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no case matches")
	}
	return chosen, nil
}

// readCases refuses unknown keys, since a misspelt one would silently check nothing.
func readCases(file string) ([]trialCase, error) {
	config := viper.New()
	config.SetConfigFile(file)
	err := config.ReadInConfig()
	if err != nil {
		return nil, err
	}
	var content struct{ Case []trialCase }
	err = config.UnmarshalExact(&content)
	if err != nil {
		return nil, err
	}
	for _, c := range content.Case {
		for _, pattern := range []string{c.Culprit, c.Cure, c.Never, c.Advice, c.Shows} {
			_, err = regexp.Compile(pattern)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
		}
	}
	return content.Case, nil
}

// matches takes a pattern that readCases has checked. The empty pattern matches all.
func matches(pattern, text string) bool {
	return regexp.MustCompile(pattern).MatchString(text)
}
