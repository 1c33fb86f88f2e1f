package desk

import (
	"context"
	"errors"
	"slices"

	"fermata/loaders"
	"fermata/model"
)

// reading is one load of a source. It feeds a document for each replica that the source turns out to hold.
type reading struct {
	source   loaders.Source
	replicas []string // the only ones to show, if any are named
	docs     []*Document
	cancel   context.CancelFunc
}

func (r *reading) isShown() bool {
	return slices.ContainsFunc(r.docs, func(doc *Document) bool { return !doc.closed })
}

// share gives each document its part of an update.
func (d *Desk) share(r *reading, update loaders.Update) {
	if !r.isShown() {
		return
	}
	var traces []*model.Trace
	if update.Trace != nil {
		var err error
		traces, err = loaders.Replicas([]*model.Trace{update.Trace}, r.replicas)
		if update.Finished {
			update.Err = errors.Join(update.Err, err)
		}
	}
	for len(r.docs) < len(traces) {
		d.addReplica(r)
	}
	if update.Err != nil && !errors.Is(update.Err, context.Canceled) {
		defer d.host.OnFail(update.Err)
	}
	for i, doc := range r.docs {
		update.Trace = nil
		if i < len(traces) {
			update.Trace = traces[i]
			d.name(doc, traces[i])
		}
		if !doc.closed {
			d.progress(doc, update)
		}
	}
}

func (d *Desk) addReplica(r *reading) {
	first := r.docs[0]
	d.opened++
	doc := &Document{
		Source: r.source, Session: first.Session, Following: first.Following, Offset: first.Offset, Notes: first.Notes,
		reading: r, only: first.only, order: d.opened, batch: first.batch,
	}
	r.docs, d.Arriving = append(r.docs, doc), append(d.Arriving, doc)
}

// name calls a document after its trace. Each replica has bookmarks of its own.
func (d *Desk) name(doc *Document, trace *model.Trace) {
	doc.Source.Name = trace.Name
	if doc.replica == trace.Replica {
		return
	}
	doc.replica = trace.Replica
	shaping := doc.Notes
	doc.Notes = d.loadNotes(doc.Source, doc.replica)
	doc.Notes.Shown = including(doc.Notes.Shown, shaping.Shown...)
}
