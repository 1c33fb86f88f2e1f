package desk

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"fermata/internal/config"
	"fermata/internal/outfile"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// releaseDelay is how long jobs and pictures may still hold a closed trace. An idle window allocates nothing, so without
// being asked the collector would keep its memory for minutes.
const releaseDelay = 2 * time.Second

// Document is one open source, with what the user has added to it.
type Document struct {
	Source    loaders.Source
	Session   *loaders.Session
	Load      loaders.Update
	Notes     config.Notes
	Offset    model.Time
	Following bool
	// Settled says that the load has once reached the end, so that costly figures are worth starting.
	Settled bool

	reading   *reading
	replica   string // its name, if the source holds several
	only      []string
	pathLanes string // the ID of the lanes that the latest path needed; they are not remembered
	order     int
	batch     *batch
	closed    bool
	built     scenes.Input // as the last scene left it
	builtFrom *model.Trace // the snapshot behind built; nil when the notes have changed

	judged   *model.Trace // the trace whose verdicts are kept
	verdicts *model.Lazy[[]analysis.Verdict]
}

// batch is the sources of one Open.
type batch struct{ replaces, keepsView bool }

// Request is what to open, and how.
type Request struct {
	Sources []loaders.Source
	Add     bool // beside what is open, or still on its way
	Follow  bool
	// These come from flags. They shape this opening, and are only remembered if the user then changes something.
	Only, Shown, Pauses []string
	Replicas            []string     // the only ones to show, of a source that holds several
	Scale               scenes.Scale // empty keeps the one that is remembered
	SkipEmpty           bool
	Pairs               [][2]string
	Alignment           scenes.Alignment // empty keeps the one in force
	Offsets             []model.Time
}

// Open starts loading. What is open stays until the first of the new sources has something to show.
func (d *Desk) Open(request Request) {
	if !request.Add {
		d.dropArriving()
	}
	d.View.SkipEmpty = d.View.SkipEmpty || request.SkipEmpty
	d.Alignment = cmp.Or(request.Alignment, d.Alignment)
	group := &batch{replaces: !request.Add || len(d.Documents) == 0} // the first to arrive sets up the view
	if len(d.Documents) == 0 && len(d.Arriving) > 0 {
		group = d.Arriving[0].batch
	}
	for i, source := range request.Sources {
		doc := &Document{Source: source, Following: request.Follow, Notes: d.loadNotes(source, ""), only: request.Only}
		doc.Notes.Shown = including(doc.Notes.Shown, request.Shown...)
		doc.Notes.Pairs = including(doc.Notes.Pairs, request.Pairs...)
		doc.Notes.Arrangement.Scale = cmp.Or(request.Scale, doc.Notes.Arrangement.Scale)
		if len(request.Pauses) > 0 {
			doc.Notes.Pauses = request.Pauses
		}
		if i < len(request.Offsets) {
			doc.Offset = request.Offsets[i]
		}
		d.start(doc, group, request.Replicas)
	}
}

func including[T comparable](list []T, items ...T) []T {
	list = slices.Clone(list)
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func excluding[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}

// CanReload reports whether every open source can be read again, which a pipe cannot.
func (d *Desk) CanReload() bool {
	return d.Scene != nil && !slices.ContainsFunc(d.Documents, func(doc *Document) bool { return doc.Session.Spooled() })
}

// Reload reads the open sources again, and keeps the view.
func (d *Desk) Reload() {
	d.dropArriving()
	group := &batch{replaces: true, keepsView: true}
	var again []*reading
	for _, old := range d.Documents {
		if slices.Contains(again, old.reading) {
			continue
		}
		again = append(again, old.reading)
		doc := &Document{Source: old.reading.source.Again(), Following: old.Following, Notes: old.Notes, Offset: old.Offset}
		doc.only, doc.replica = old.only, old.replica
		d.start(doc, group, old.reading.replicas)
	}
}

// AddRecording reads the log at a path again, as one trace with a recording of its JVM. If that log is no longer open,
// the recording is added by itself.
func (d *Desk) AddRecording(log string, recording loaders.Source) {
	request := Request{Sources: []loaders.Source{recording}, Add: true, Follow: true}
	for _, doc := range slices.Concat(d.Arriving, d.Documents) {
		arriving := slices.Contains(d.Arriving, doc)
		if Path(doc.Source) != log || !arriving && !d.CanReload() {
			continue
		}
		doc.reading.source.Recording = &recording
		if !arriving {
			d.Reload()
			return
		}
		d.Arriving = excluding(d.Arriving, doc)
		d.close(doc)
		request.Sources[0] = doc.reading.source
		break
	}
	d.Open(request)
}

func (d *Desk) start(doc *Document, group *batch, replicas []string) {
	d.opened++
	ctx, cancel := context.WithCancel(context.Background())
	doc.order, doc.batch = d.opened, group
	doc.reading = &reading{source: doc.Source, replicas: replicas, docs: []*Document{doc}, cancel: cancel}
	var endTurn func()
	progress := func(update loaders.Update) {
		if update.CaughtUp { // following may have been turned on, and then the load does not end
			endTurn()
		}
		d.host.Loop.Post(func() { d.share(doc.reading, update) })
	}
	doc.Session = loaders.Open(doc.Source, loaders.Options{
		Follow: doc.Following, Stdin: d.host.Stdin, Secrets: d.host.Secrets, Progress: progress,
	})
	d.Arriving = append(d.Arriving, doc)
	d.host.Loop.Go(ctx, func(ctx context.Context) func() {
		endTurn = d.turns.Await(ctx, doc.Session)
		defer endTurn()
		_, _ = doc.Session.Load(ctx) // the last update carries both results
		return nil
	})
	d.host.OnChange(Progress)
}

func (d *Desk) progress(doc *Document, update loaders.Update) {
	arriving := slices.Contains(d.Arriving, doc)
	changed := update.Trace != doc.Load.Trace
	if update.Trace == nil {
		update.Trace, changed = doc.Load.Trace, false
	}
	if settled := update.CaughtUp || update.Finished; settled && !doc.Settled {
		doc.Settled, changed = true, true
	}
	failed := update.Err != nil && !errors.Is(update.Err, context.Canceled) // a trace that was stopped says so itself
	if failed && update.Trace != nil {
		partial := *update.Trace
		partial.Notices = slices.Concat([]model.Notice{model.NoticeAt(update.Done, update.Err.Error())}, partial.Notices)
		update.Trace = &partial
	}
	doc.Load, doc.Following = update, doc.Following && !update.Finished
	switch stoppedAtOnce := update.Err != nil && update.Trace != nil && update.Trace.EventCount == 0; {
	case arriving && update.Finished && (update.Trace == nil || failed || stoppedAtOnce):
		d.Arriving = excluding(d.Arriving, doc)
		d.close(doc)
	case failed, changed:
		d.compose()
	}
	if update.Restarted && !arriving {
		d.Deselect()
		d.host.Tell(doc.Source.Name + " was rewritten, and has been read again from its start")
	}
	d.host.OnChange(Progress)
}

// Loading returns the sources that are still being read, other than those that are followed and have caught up.
func (d *Desk) Loading() []*Document {
	return slices.DeleteFunc(slices.Concat(d.Arriving, d.Documents), func(doc *Document) bool {
		return doc.Load.Finished || doc.Following && doc.Settled && doc.Load.Trace != nil && !doc.Session.Spooled()
	})
}

// StopLoading keeps what has been read.
func (d *Desk) StopLoading() {
	for _, doc := range d.Loading() {
		doc.reading.cancel()
	}
}

// CanFollow reports whether any open source is a file.
func (d *Desk) CanFollow() bool {
	return slices.ContainsFunc(d.Documents, func(doc *Document) bool { return doc.Session.CanFollow() })
}

// Following reports whether any open file is followed.
func (d *Desk) Following() bool {
	return slices.ContainsFunc(d.Documents, func(doc *Document) bool { return doc.Following })
}

// SetFollow turns following on or off for every open file.
func (d *Desk) SetFollow(on bool) {
	for _, doc := range d.Documents {
		if doc.Session.CanFollow() {
			doc.Following = on
			doc.Session.SetFollow(on)
		}
	}
	d.host.OnChange(Progress)
}

// StopFollowing reads these files to their end and no further, also if they were reloaded in the meantime.
func (d *Desk) StopFollowing(paths []string) {
	for _, doc := range slices.Concat(d.Arriving, d.Documents) {
		if slices.Contains(paths, Path(doc.Source)) {
			doc.Following = false
			doc.Session.SetFollow(false)
		}
	}
	d.host.OnChange(Progress)
}

func (d *Desk) close(doc *Document) {
	doc.closed = true
	if doc.reading.isShown() {
		return
	}
	doc.reading.cancel()
	d.host.Loop.Go(context.Background(), func(context.Context) func() {
		_ = doc.Session.Close() // nothing was written, so nothing can be lost
		time.AfterFunc(releaseDelay, debug.FreeOSMemory)
		return nil
	})
}

func (d *Desk) dropArriving() {
	for _, doc := range d.Arriving {
		d.close(doc)
	}
	d.Arriving = nil
}

// CloseActive closes the trace that the tabs describe.
func (d *Desk) CloseActive() {
	part := d.View.Part
	d.close(d.Active())
	d.Documents = excluding(d.Documents, d.Active())
	d.View.Part = 0
	d.composing.Cancel()
	d.reset()
	if len(d.Documents) == 0 {
		d.Scene, d.Problem = nil, ""
	} else {
		d.Scene = &scenes.Scene{Parts: slices.Delete(slices.Clone(d.Scene.Parts), part, part+1)}
	}
	d.compose()
	d.host.OnChange(Everything)
}

// Shutdown closes every source and waits for that, so that a live one is left properly.
func (d *Desk) Shutdown() {
	d.Player.stop()
	for _, doc := range slices.Concat(d.Arriving, d.Documents) {
		doc.closed = true
		doc.reading.cancel()
		_ = doc.Session.Close() // as above
	}
}

// Inputs lists the files that are open, which no output may replace.
func (d *Desk) Inputs() outfile.Inputs {
	inputs := outfile.Inputs{Secret: d.host.Secrets.Reveal}
	for _, doc := range slices.Concat(d.Arriving, d.Documents) {
		inputs.Paths = append(inputs.Paths, doc.Source.Paths()...)
	}
	return inputs
}

// Path returns the absolute path that stands for a source: its file, or the folder of its parts. A stream has none.
func Path(source loaders.Source) string {
	paths := source.Alone().Paths()
	if len(paths) == 0 {
		return ""
	}
	path, _ := filepath.Abs(paths[0]) // without a working folder, no relative path could have been opened
	if len(paths) > 1 {
		return filepath.Dir(path)
	}
	return path
}
