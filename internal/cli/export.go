package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"fermata/internal/export/picture"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/timeline/paint"
)

const timelineView, filmView = "timeline", "heap"

type exportOptions struct {
	Shaping
	bounds
	figureOptions
	output, at string
	span       string
	limits     model.Thresholds
	listTracks bool
}

func (a *app) exportCommand() *cobra.Command {
	var options exportOptions
	cmd := &cobra.Command{
		Use:     "export SOURCE... -o OUT",
		GroupID: groupHandOn,
		Short:   "Draw the timeline or a figure as PNG, SVG or PDF, or the heap map as a GIF",
		Example: `  fermata export program.eventlog -o timeline.png
  fermata export gc.log --from 10m --to 12m --tracks pauses,heap -o heap.svg
  fermata export gc.log --view histogram -o pauses.pdf
  fermata export gc.log --from 1s --to 5s -o heap.gif
  fermata export service.eventlog gc.log --align wall -o both.png`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.listTracks {
				return a.eachTrace(cmd.Context(), args, &options.Shaping, newPrinter(a.Stdout).tracks)
			}
			if options.output == "" {
				return usageError(cmd, errors.New("export needs -o and the file to write"))
			}
			if picture.IsGIF(options.output) && !cmd.Flags().Changed("view") {
				options.view = filmView
			}
			return a.export(cmd.Context(), args, &options)
		},
	}
	cmd.Flags().StringVarP(&options.output, "output", "o", "", "write to `FILE`: .png, .svg, .pdf or .gif")
	cmd.Flags().StringVar(&options.at, "at", "", "put the cursor at `TIME`; the heap map shows that moment")
	cmd.Flags().StringVar(&options.span, "span", "", "zoom to the slowest span with this `NAME`, and draw its wake-ups")
	cmd.Flags().BoolVar(&options.listTracks, "list-tracks", false, "print the IDs that --tracks takes, and draw nothing")
	options.figureFlags(cmd, timelineView, append([]string{timelineView}, viewNames()...))
	options.flags(cmd)
	options.pauseFlags(cmd)
	options.sceneFlags(cmd)
	return cmd
}

// page is the size and colours that the settings ask for.
func (a *app) page() (picture.Page, error) {
	pixels := func(units int) int {
		return int(max(min(math.Round(float64(units)*a.settings.Scale), math.MaxInt32), -1))
	}
	page := picture.Page{Scale: a.settings.Scale}
	page.Size.X = pixels(a.settings.Width)
	page.Size.Y = pixels(a.settings.Height)
	var err error
	page.Palette, err = paint.PaletteNamed(a.settings.Theme)
	if err != nil {
		return page, err
	}
	return page, page.Check()
}

func (a *app) export(ctx context.Context, args []string, options *exportOptions) error {
	page, pageErr := a.page()
	if err := errors.Join(options.checkOutput(), pageErr, options.checkView()); err != nil {
		return err
	}
	go paint.WarmFonts()
	options.clock = a.clock
	options.limits = a.settings.Thresholds
	options.buildsTracks = true // for a figure too, since the tracks decide which colour a name gets
	return a.onOneAxis(ctx, args, &options.Shaping, options.bounds, func(l *loaded) error {
		cursor, err := options.cursor(commonAxis(l.scene.Parts))
		if err != nil {
			return err
		}
		if picture.IsGIF(options.output) {
			return options.film(ctx, l, page)
		}
		var drawing picture.Drawing
		if options.view == timelineView {
			drawing, err = options.timeline(ctx, l, cursor)
		} else {
			drawing, err = options.figure(ctx, l, cursor)
		}
		if err != nil {
			return err
		}
		return picture.Save(options.output, l.inputs, drawing, page)
	})
}

func (o *exportOptions) checkOutput() error {
	if !picture.IsGIF(o.output) {
		_, err := picture.FormatOf(o.output)
		return err
	}
	if o.view != filmView || o.at != "" {
		return errors.New("a GIF plays --view heap from --from to --to; for another view or for --at, write a .png, .svg or .pdf")
	}
	return nil
}

func (o *exportOptions) film(ctx context.Context, l *loaded, page picture.Page) error {
	if len(l.traces) > 1 {
		return fmt.Errorf("a GIF shows one trace, not %d", len(l.traces))
	}
	if _, err := o.figure(ctx, l, nil); err != nil { // refuses what a still picture would
		return err
	}
	view, err := viewNamed(o.view)
	if err != nil {
		return err
	}
	subject := figure.Subject{Trace: l.scene.Parts[0].Trace, Range: l.within, Set: o.set, Clock: o.clock}
	return picture.SaveGIF(ctx, o.output, l.inputs, picture.Film{View: view, Subject: subject, Caption: caption(l)}, page)
}

func (o *exportOptions) checkView() error {
	if o.view == timelineView {
		if len(o.set) > 0 {
			return errors.New("--set is for figures: choose one with --view")
		}
		return nil
	}
	_, err := viewNamed(o.view)
	if err == nil && o.span != "" {
		err = errors.New("--span is for the timeline, not for --view " + o.view)
	}
	if err == nil && len(o.Tracks)+len(o.Derived) > 0 {
		err = errors.New("--tracks and --derive are for the timeline, not for --view " + o.view)
	}
	return err
}

func (o *exportOptions) cursor(axis *model.Trace) (*model.Time, error) {
	if o.at == "" {
		return nil, nil
	}
	at, err := analysis.ParseInstant(axis, o.at)
	if err == nil && at < 0 {
		err = fmt.Errorf("--at %s is before the start of %s", o.at, axis.Name)
	}
	return new(min(at, axis.Duration)), err
}

func (o *exportOptions) timeline(ctx context.Context, l *loaded, cursor *model.Time) (picture.Drawing, error) {
	overlay := timeline.Overlay{Cursor: cursor}
	if o.span != "" {
		err := o.showSlowestSpan(ctx, l, &overlay)
		if err != nil {
			return picture.Drawing{}, err
		}
	}
	scene := l.scene
	view := timeline.View{Range: l.within.Clip(scene.Extent()), Clock: o.clock, Caption: caption(l), Squeeze: true}
	view.SkipEmpty = o.SkipEmpty
	view.Range.To = max(view.Range.To, view.Range.From+1)
	return picture.Timeline(scene, view, overlay), nil
}

func (o *exportOptions) figure(ctx context.Context, l *loaded, cursor *model.Time) (picture.Drawing, error) {
	subjects := make([]figure.Subject, len(l.scene.Parts))
	for i, part := range l.scene.Parts {
		subjects[i] = subjectOf(compare.Side{Trace: part.Trace, Range: part.Own(l.within)}, part.Trace.Name)
		subjects[i].Colours = l.scene.Colours()
		if cursor != nil {
			subjects[i].At = *cursor - part.Offset
		}
	}
	return o.draw(ctx, subjects, caption(l))
}

func describe(trace *model.Trace, r model.Range) string {
	return trace.Name + " · " + strings.Join(analysis.Outline(trace, r), " · ")
}

func caption(l *loaded) string {
	if len(l.traces) == 1 {
		return describe(l.traces[0], l.within)
	}
	if l.scene.Fleet != nil {
		return l.scene.Fleet.Summary()
	}
	names := make([]string, len(l.traces))
	for i, trace := range l.traces {
		names[i] = trace.Name
	}
	return strings.Join(names, " · ")
}

func (p *printer) tracks(trace *model.Trace) error {
	var rows []model.Row
	add := func(id, title string, shown bool) {
		when := "when asked for"
		if shown {
			when = "by default"
		}
		rows = append(rows, model.Row{Cells: []model.Value{model.Text(id), model.Text(title), model.Text(when)}})
	}
	for _, track := range trace.Tracks {
		add(track.ID, track.Title, !track.Hidden)
	}
	for _, source := range trace.TrackSources {
		add(source.ID+"[:QUERY]", source.Title, source.Auto)
	}
	p.heading("Tracks of " + trace.Name)
	p.table(indent, model.NewTable([]model.Heading{{Title: "ID"}, {Title: "Title"}, {Title: "Shown"}}, rows), len(rows))
	return p.flush()
}
