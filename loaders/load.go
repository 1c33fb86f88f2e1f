package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"fermata/loaders/decode"
	"fermata/model"
)

const (
	updateInterval = 100 * time.Millisecond
	// A decoder is given a stride at a time, which is fitted to take about half the interval between updates.
	firstStride = 4 << 20
	minStride   = 256 << 10
)

// load drives decoders over a source: one, and another each time that a followed file is rewritten.
type load struct {
	session  *Session
	quiet    bool // an earlier load's trace is on screen, so report nothing before catching up
	restarts int

	input   *input
	decoder decode.Decoder
	state   extent
	decoded int64
	stride  int64

	reported   Update // without its trace
	reportedAt time.Time
	restarted  bool // since the last trace was reported
}

func (l *load) run(ctx context.Context) (*model.Trace, error) {
	s := l.session
	err := l.attempt(ctx)
	var earlier *model.Trace
	for errors.Is(err, errRewritten) && s.follow.Load() && ctx.Err() == nil {
		if earlier = l.snapshot("the file was truncated or replaced; this is what it held before"); earlier != nil {
			l.report(Update{Trace: earlier, CaughtUp: true})
		}
		l.restarts, l.restarted = l.restarts+1, true
		err = l.attempt(ctx)
	}

	if errors.Is(err, errArchive) {
		return l.runArchive(ctx)
	}
	l.input.stop()

	var remarks []string
	cancelled := err != nil && errors.Is(err, ctx.Err())
	switch {
	case errors.Is(err, errRewritten):
		remarks = append(remarks, "the file was truncated or replaced while it was being read; reload it")
		err = model.ErrInputChanged
	case cancelled && (l.decoded < l.state.size || l.state.pending != nil && !s.follow.Load()):
		remarks = append(remarks, "reading was stopped here, before the end")
	}
	l.state.remote = nil
	trace := l.snapshot(remarks...)
	if trace == nil && earlier != nil && (cancelled || l.state.size == 0) {
		trace, err, l.restarted = earlier, nil, false
	}
	if cancelled && trace != nil && s.follow.Load() {
		err = nil
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", s.source.label(), withoutPath(err))
	}
	update := l.progress()
	update.Trace, update.Finished, update.Err = trace, true, err
	l.report(update)
	return trace, err
}

// attempt reads the source from its start.
func (l *load) attempt(ctx context.Context) error {
	s := l.session
	l.input, l.decoder, l.state, l.decoded, l.stride = s.newInput(), nil, extent{}, 0, firstStride
	if err := l.input.open(ctx, s.source, s.options.Stdin, s.follow.Load); err != nil {
		return err
	}
	if s.options.HangUp != nil && s.source.IsSocket() {
		defer context.AfterFunc(s.options.HangUp, func() { _ = l.input.live.(*spool).stop() })() // Close reports it
	}
	l.input.pace(0)
	following := false
	for first := true; ; first = false {
		// Without following, a file's size is taken once, or a busy writer would keep the load from ever ending.
		wasFollowing := following
		following = s.follow.Load() && s.CanFollow()
		if first || following || wasFollowing || l.state.pending != nil {
			if err := l.poll(ctx, following || wasFollowing); err != nil {
				return err
			}
		}
		ended := !following && l.state.pending == nil
		if err := l.step(ctx, ended); err != nil {
			return l.explain(ctx, err)
		}
		if ended && l.decoded == l.state.size {
			return l.explain(ctx, nil)
		}
		l.input.pace(max(l.decoded, l.input.search.searched))
		l.reportChange()
		if l.decoder != nil && l.decoded < l.state.size {
			continue
		}
		if err := pause(ctx, l.state.pending); err != nil {
			if l.decoder != nil {
				// The decoder may be holding back its last records in case more of them come.
				_ = l.decoder.Advance(context.WithoutCancel(ctx), l.decoded, true)
			}
			return err
		}
	}
}

func (l *load) poll(ctx context.Context, following bool) error {
	poll := l.input.poll
	if following {
		poll = l.input.follow
	}
	state, err := poll(ctx)
	if err == nil {
		l.state = state
		l.session.arrived(state.size)
	}
	return err
}

// step finds the format if that is still to do, and decodes one stride.
func (l *load) step(ctx context.Context, ended bool) error {
	for search := &l.input.search; l.decoder == nil; {
		format, err := search.look(l.input, min(l.state.size, search.searched+firstStride))
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case format != nil:
			l.decoder, search.sample = format.New(l.input), nil
			if keeper, keeps := l.decoder.(decode.SecretKeeper); keeps {
				keeper.SetSecrets(l.session.options.Secrets)
			}
		case search.searched < l.state.size:
		case !ended:
			return nil
		default:
			return search.refusal()
		}
	}
	target := l.state.size
	if l.session.options.Progress != nil {
		target = min(target, l.decoded+l.stride)
	}
	last := ended && target == l.state.size
	if target == l.decoded && !last {
		return nil
	}
	started := time.Now()
	if err := l.decoder.Advance(ctx, target, last); err != nil {
		return err
	}
	if took := time.Since(started); took > updateInterval {
		l.stride = max(l.stride/2, minStride)
	} else if took < updateInterval/3 && target-l.decoded == l.stride {
		l.stride *= 2
	}
	l.decoded = target
	return nil
}

// explain looks behind the outcome of decoding, for a file that changed under it or bytes that never arrived.
func (l *load) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err
	}
	if _, changed := l.input.poll(ctx); errors.Is(changed, errRewritten) {
		return errRewritten
	}
	switch {
	case err == nil || l.state.lost == nil || errors.Is(err, errArchive):
		return err
	case l.decoder == nil:
		return fmt.Errorf("no trace could be read: %w", l.state.lost)
	}
	return fmt.Errorf("%w; %w", err, l.state.lost)
}

// snapshot adds to the decoder's trace what only the source knows.
func (l *load) snapshot(remarks ...string) *model.Trace {
	if l.decoder == nil {
		return nil
	}
	decoded := l.decoder.Snapshot()
	if decoded == nil {
		return nil
	}
	trace := l.describe(decoded, remarks)
	for _, other := range decoded.Others {
		trace.Others = append(trace.Others, l.describe(other, remarks))
	}
	return trace
}

func (l *load) describe(decoded *model.Trace, remarks []string) *model.Trace {
	trace := *decoded
	trace.Name, trace.Remote, trace.Others = l.session.source.Name, l.state.remote, nil
	if trace.Replica != "" {
		trace.Name = trace.Replica + " in " + trace.Name
	}
	siblings := l.session.source.siblingNotice(l.input.search.found, io.NewSectionReader(l.input, 0, l.state.size))
	trace.Notices = slices.Concat(siblings, l.input.noticesAt(l.state), trace.Notices)
	if l.restarts > 0 {
		message := "the file was truncated or replaced while it was followed; what it held before is not shown"
		trace.Notices = append(trace.Notices, model.NoticeAt(0, message))
	}
	for _, remark := range remarks {
		trace.Notices = append(trace.Notices, model.NoticeAt(l.decoded, remark))
	}
	return &trace
}

func (l *load) progress() Update {
	state := l.state
	update := Update{Done: l.decoded, Total: state.total, CaughtUp: l.decoder == nil || l.decoded == state.size}
	if state.total > 0 && state.size > 0 {
		update.Done = int64(float64(state.done) * (float64(l.decoded) / float64(state.size)))
		update.CaughtUp = update.CaughtUp && state.pending == nil
	}
	return update
}

// reportChange sends an update if there is news, and the last trace has had its time on screen.
func (l *load) reportChange() {
	update := l.progress()
	if l.session.options.Progress == nil || update == l.reported || l.quiet && !update.CaughtUp {
		return
	}
	if time.Since(l.reportedAt) < updateInterval-pollInterval/5 || l.decoder == nil && (l.restarted || l.quiet) {
		return
	}
	l.reported, l.quiet = update, false
	started := time.Now()
	if update.Trace = l.snapshot(); update.Trace != nil {
		// A snapshot of millions of pauses takes a while, and must not crowd out the decoding.
		l.reportedAt = time.Now().Add(3 * max(time.Since(started)-updateInterval/5, 0))
	}
	update.Restarted, l.restarted = l.restarted, false
	l.session.options.Progress(update)
}

// report sends an update whatever the time.
func (l *load) report(update Update) {
	if progress := l.session.options.Progress; progress != nil {
		update.Restarted, l.restarted, l.reported = l.restarted, false, Update{}
		progress(update)
	}
}
