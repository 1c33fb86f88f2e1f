package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"fermata/loaders"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/inspect"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// withEventlogs indexes sources, prints their notices, and keeps them open while they are used.
func (a *app) withEventlogs(ctx context.Context, sources []loaders.Source, use func([]edit.Input) error) error {
	var logs []edit.Input
	for _, source := range sources {
		plain, err := loaders.OpenPlain(ctx, source, a.Stdin)
		if err != nil {
			return err
		}
		defer plain.Close() //nolint:errcheck // only read
		printNotices(a.Stderr, source.Name, plain.Notices)
		log, err := ordered.Scan(ctx, plain, plain.Size())
		if err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		printNotices(a.Stderr, source.Name, log.Notices)
		logs = append(logs, edit.Input{Name: source.Name, Log: log})
	}
	return use(logs)
}

// withEventlog is withEventlogs for a command that takes one, and a range of it.
func (a *app) withEventlog(ctx context.Context, arg string, within bounds, use func(*ordered.Log, model.Range) error) error {
	sources, err := a.resolveOne(ctx, arg)
	if err != nil {
		return err
	}
	return a.withEventlogs(ctx, sources, func(logs []edit.Input) error {
		r, err := within.on(logs[0].Log.Axis(logs[0].Name).In(a.zone))
		if err != nil {
			return err
		}
		return use(logs[0].Log, r)
	})
}

// listingOptions is the flags that show and inc share.
type listingOptions struct {
	inspect.Listing
	bounds
	caps, threads, types []string
	pattern              string
}

func (o *listingOptions) listingFlags(cmd *cobra.Command) {
	o.flags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.caps, "cap", nil, "only events on these `CAPS`: numbers, or global")
	flags.StringSliceVar(&o.threads, "thread", nil, "only events that name or happen on these `THREADS`: numbers or labels")
	flags.StringSliceVar(&o.types, "type", nil, "only events of these `TYPES`: names such as RUN_THREAD, parts of names, or numbers")
	flags.StringVar(&o.pattern, "grep", "", "only events whose text matches the regular expression `PATTERN`")
	flags.BoolVar(&o.JSON, "json", false, "print one JSON object for each event")
	flags.BoolVar(&o.PrettyTime, "pretty-time", false, "print times in seconds, milliseconds and microseconds")
}

// listing completes the Listing from the flags, all but its range.
func (a *app) listing(o *listingOptions) (*inspect.Listing, error) {
	_, o.Terminal = terminal(a.Stdout)
	o.Environment = a.settings.Secrets.Reveal
	o.SetThreads(o.threads)
	var err error
	if o.pattern != "" {
		o.Pattern, err = regexp.Compile(o.pattern)
	}
	return &o.Listing, errors.Join(err, o.SetCaps(o.caps), o.SetTypes(o.types))
}

// offerFirst gives the shell words to complete as the first argument, and files after that.
func offerFirst(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return words, cobra.ShellCompDirectiveDefault
	}
}
