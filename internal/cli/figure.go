package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fermata/internal/export/picture"
	"fermata/model/compare"
	"fermata/timeline/figure"
	"fermata/timeline/scenes"
)

// figureOptions is how export and compare choose a figure.
type figureOptions struct {
	view  string
	set   map[string]string
	clock scenes.Clock
}

func (o *figureOptions) figureFlags(cmd *cobra.Command, usual string, views []string) {
	flags := cmd.Flags()
	flags.StringVar(&o.view, "view", usual, "draw `VIEW`: "+strings.Join(views, ", "))
	offer(cmd, "view", views...)
	o.set = map[string]string{}
	flags.Func("set", "make one of the figure's choices, as `KEY=VALUE`; may be repeated", func(choice string) error {
		key, value, found := strings.Cut(choice, "=")
		if !found {
			return errors.New("write it as KEY=VALUE")
		}
		o.set[key] = value
		return nil
	})
	// These are read through the config, where they have their defaults.
	flags.Int("width", 0, "the picture's width in `PIXELS` (default 1600)")
	flags.Int("height", 0, "its height in `PIXELS` (default: to fit)")
	flags.Float64("scale", 0, "multiply the picture's size and detail by `FACTOR` (default 1)")
}

func viewNames() []string {
	var names []string
	for _, view := range figure.Views() {
		names = append(names, view.Name)
	}
	return names
}

func viewNamed(name string) (figure.View, error) {
	for _, view := range figure.Views() {
		if view.Name == name {
			return view, nil
		}
	}
	return figure.View{}, fmt.Errorf("unknown view %q: the figures are %s", name, strings.Join(viewNames(), ", "))
}

func subjectOf(side compare.Side, label string) figure.Subject {
	return figure.Subject{Trace: side.Trace, Range: side.Range, At: min(side.Range.To, side.Trace.Duration), Label: label}
}

// draw builds the figure of one subject, or of two laid over each other.
func (o *figureOptions) draw(ctx context.Context, subjects []figure.Subject, caption string) (picture.Drawing, error) {
	view, err := viewNamed(o.view)
	if err != nil {
		return picture.Drawing{}, err
	}
	if len(subjects) > 2 || len(subjects) == 2 && view.Single {
		return picture.Drawing{}, fmt.Errorf("--view %s cannot show %d traces at once", view.Name, len(subjects))
	}
	for i, subject := range subjects {
		subjects[i].Set = o.set
		subjects[i].Clock = o.clock
		if !view.Applies(subject.Trace) {
			return picture.Drawing{}, noDataFor(view, subject)
		}
	}
	if len(subjects) == 2 {
		subjects[0].Other = &subjects[1]
	}
	built, err := view.Build(ctx, subjects[0])
	if err == nil {
		err = o.checkChoices(built.Choices())
	}
	return picture.Figure(built, view.Title+" · "+caption), err
}

func noDataFor(view figure.View, subject figure.Subject) error {
	message := fmt.Sprintf("%s has no data for --view %s", subject.Trace.Name, view.Name)
	if advice := subject.Trace.Advice(view.Feature); advice != "" {
		message += "\n" + view.Feature.Title() + ": " + advice
	}
	return errors.New(message)
}

// checkChoices refuses a --set that the figure would pass over.
func (o *figureOptions) checkChoices(choices []figure.Choice) error {
	var offered []string
	for _, choice := range choices {
		options := strings.Join(choice.Options, "|")
		if choice.Free {
			options = strings.TrimPrefix(options+"|…", "|")
		}
		offered = append(offered, indent+choice.Key+"="+options)
	}
	for key, value := range o.set {
		takes := func(c figure.Choice) bool { return c.Key == key && (c.Free || slices.Contains(c.Options, value)) }
		if !slices.ContainsFunc(choices, takes) {
			return fmt.Errorf("--view %s does not take --set %s=%s. It has %d choices here:\n%s",
				o.view, key, value, len(choices), strings.Join(offered, "\n"))
		}
	}
	return nil
}
