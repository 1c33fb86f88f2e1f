package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"fermata/internal/config"
	"fermata/internal/outfile"
	"fermata/loaders"
	"fermata/loaders/secret"
	"fermata/model"
	"fermata/timeline/scenes"
)

// app is one run of the program. Each command is a method of it.
type app struct {
	Program
	settings config.Settings // read before any command runs
	clock    scenes.Clock
	zone     *time.Location // nil leaves each trace in its own
	inputs   outfile.Inputs // all the sources that have been named so far

	interrupted context.Context // ends at the first Ctrl+C
	readsSocket atomic.Bool
}

// The groups of commands in the help.
const (
	groupAnswers  = "answers"
	groupHandOn   = "hand-on"
	groupEventlog = "eventlog"
)

// commands lists every command, in the order of the help.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.statsCommand(),
		a.explainCommand(),
		a.compareCommand(),
		a.checkCommand(),
		a.exportCommand(),
		a.reportCommand(),
		a.convertCommand(),
		a.runCommand(),
		a.attachCommand(),
		a.showCommand(),
		a.incCommand(),
		a.validateCommand(),
		a.simulateCommand(),
		a.profileCommand(),
		a.mergeCommand(),
		a.cutCommand(),
		a.licencesCommand(),
		a.manCommand(),
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := a.windowCommand()
	root.Version = a.version()
	root.SetVersionTemplate("fermata {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage, root.DisableAutoGenTag = true, true, true
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(usageError)
	var secrets secret.Policy
	root.PersistentFlags().BoolVar(&secrets.Reveal, "environment", false,
		"let secrets through: environment values, and arguments that look like credentials")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Name() == "help" { // which has to work when the settings do not
			return nil
		}
		a.settings, err = config.Load(cmd.Flags())
		a.settings.Secrets = secrets
		a.inputs.Secret = secrets.Reveal
		a.checkThresholds()
		if err == nil && cmd.Flags().Lookup("clock") != nil {
			a.clock, a.zone, err = a.settings.Times()
		}
		return err
	}
	root.AddGroup(
		&cobra.Group{ID: groupAnswers, Title: "Get answers:"},
		&cobra.Group{ID: groupHandOn, Title: "Hand them on:"},
		&cobra.Group{ID: groupEventlog, Title: "Work with events:"},
	)
	root.AddCommand(a.commands()...)
	return root
}

// checkThresholds only warns, so that one config file can serve several versions.
func (a *app) checkThresholds() {
	known := loaders.Thresholds()
	for _, name := range slices.Sorted(maps.Keys(a.settings.Thresholds)) {
		if !slices.Contains(known, name) {
			a.complain(fmt.Errorf("settings: no finding has the threshold %q; there are %s", name, strings.Join(known, ", ")))
		}
	}
}

func (a *app) version() string {
	var metadata struct{ Details struct{ Version string } }
	if err := toml.Unmarshal(a.Metadata, &metadata); err != nil {
		return "unknown"
	}
	return metadata.Details.Version
}

// usageError adds where to find help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee '%s --help'", err, cmd.UseLine(), cmd.CommandPath())
}

// arguments accepts from least to most arguments; a negative most is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("%s needs more arguments", cmd.Name()))
		case most >= 0 && len(args) > most:
			return usageError(cmd, fmt.Errorf("%s has no use for %q", cmd.Name(), args[most]))
		}
		return nil
	}
}

// outputFlag adds the -o that a command must be given.
func outputFlag(cmd *cobra.Command, path *string, usage string) {
	cmd.Flags().StringVarP(path, "output", "o", "", usage)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *path == "" {
			return usageError(cmd, fmt.Errorf("%s needs -o and the file to write", cmd.Name()))
		}
		return nil
	}
}

// printNotices tells what was skipped, cut or doubtful in a source.
func printNotices(stderr io.Writer, source string, notices []model.Notice) {
	for _, notice := range notices {
		_, _ = fmt.Fprintf(stderr, "fermata: %s: %s\n", model.Printable(source), notice)
	}
}
