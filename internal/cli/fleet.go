package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fermata/internal/stats"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
)

// fleetRows is what compare keeps of a source once it has been read: a standing or a record for each of its traces.
type fleetRows struct {
	standings []compare.Standing
	records   []*stats.Record
	notices   strings.Builder
	err       error
}

// compareSources finds what compare is to read. Parts of one rotated log are only joined if that leaves a fleet.
func (a *app) compareSources(ctx context.Context, args []string) ([]loaders.Source, error) {
	if len(args) >= compare.LeastFleet {
		sources, err := a.resolve(ctx, args...)
		if err != nil || len(sources) >= compare.LeastFleet {
			return sources, err
		}
	}
	var sources []loaders.Source
	for _, arg := range args {
		own, err := a.resolve(ctx, arg)
		if err != nil {
			return nil, err
		}
		sources = append(sources, own...)
	}
	return sources, nil
}

func (o *compareOptions) checkFleet() error {
	if o.output != "" || o.each != [2]bounds{} {
		return errors.New("-o, --before and --after are for two traces: name two, or choose them with --replica")
	}
	return nil
}

// compareFleet lets go of each source once it has its rows, so a hundred take no more memory than a few.
// It tells of those that it cannot use, and goes on to the rest.
func (a *app) compareFleet(ctx context.Context, sources []loaders.Source, options *compareOptions) error {
	if err := options.checkFleet(); err != nil {
		return err
	}
	all := make([]fleetRows, len(sources))
	err := a.readAll(ctx, sources, func(ctx context.Context, i int, session *loaders.Session) error {
		defer session.Close() //nolint:errcheck // only read
		all[i].err = a.readRows(ctx, session, &all[i], options)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return a.printFleet(all, options)
}

func (a *app) readRows(ctx context.Context, session *loaders.Session, rows *fleetRows, options *compareOptions) error {
	first, err := session.Load(ctx)
	if err != nil {
		return err
	}
	traces, err := loaders.Replicas([]*model.Trace{first}, options.Replicas)
	if err != nil {
		return err
	}
	for _, trace := range traces {
		printNotices(&rows.notices, trace.Name, trace.Notices)
		err = errors.Join(err, a.addRow(ctx, analysis.Enrich(trace.In(a.zone)), rows, options))
	}
	return err
}

func (a *app) addRow(ctx context.Context, trace *model.Trace, rows *fleetRows, options *compareOptions) error {
	alone := []*model.Trace{trace}
	_, err := options.build(ctx, alone, nil)
	if err != nil {
		return err
	}
	trace, r, err := options.both.judged(alone[0])
	if err != nil {
		return err
	}
	if options.json {
		record, err := a.recordOptions(&options.Shaping).Full(ctx, trace, r)
		if err == nil {
			rows.records = append(rows.records, record)
		}
		return err
	}
	standing, err := compare.Assess(ctx, compare.Side{Trace: trace, Range: r}, a.settings.Thresholds)
	rows.standings = append(rows.standings, standing)
	return err
}

// compareLoaded is for a fleet that came out of one or two sources.
func (a *app) compareLoaded(ctx context.Context, traces []*model.Trace, options *compareOptions) error {
	if err := options.checkFleet(); err != nil {
		return err
	}
	all := make([]fleetRows, 1)
	for _, trace := range traces {
		all[0].err = errors.Join(all[0].err, a.addRow(ctx, trace, &all[0], options))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return a.printFleet(all, options)
}

func (a *app) printFleet(all []fleetRows, options *compareOptions) (outcome error) {
	var standings []compare.Standing
	records := []*stats.Record{}
	for i := range all {
		rows := &all[i]
		_, _ = fmt.Fprint(a.Stderr, &rows.notices)
		if rows.err != nil {
			a.complain(rows.err)
			outcome = exitUnusable
		}
		standings = append(standings, rows.standings...)
		records = append(records, rows.records...)
	}
	var err error
	if options.json {
		err = stats.WriteJSON(a.Stdout, map[string][]*stats.Record{"traces": records})
	} else if len(standings) > 0 {
		err = newPrinter(a.Stdout).fleet(compare.NewFleet(standings))
	}
	if err != nil {
		return err
	}
	return outcome
}

func (p *printer) fleet(fleet compare.Fleet) error {
	p.heading(fleet.Summary())
	for _, i := range fleet.Odd() {
		p.line("")
		p.prose(indent, fleet[i].Name+": "+fleet[i].Odd+".")
		p.prose(indent, fleet[i].Account())
	}
	p.line("")
	p.table(indent, withoutDetail(fleet.Table()), len(fleet))
	return p.flush()
}
