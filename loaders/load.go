package loaders

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fermata/loaders/decode"
	"fermata/loaders/source"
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

	input   *source.Input
	decoder decode.Decoder
	state   source.Extent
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
	for errors.Is(err, source.ErrRewritten) && s.follow.Load() && ctx.Err() == nil {
		earlier = l.snapshot("the file was truncated or replaced; this is what it held before")
		if earlier != nil {
			l.report(Update{Trace: earlier, CaughtUp: true})
		}
		l.restarts, l.restarted = l.restarts+1, true
		err = l.attempt(ctx)
	}

	if errors.Is(err, source.ErrArchive) {
		return l.runArchive(ctx)
	}
	l.input.Stop()

	var remarks []string
	cancelled := err != nil && errors.Is(err, ctx.Err())
	switch {
	case errors.Is(err, source.ErrRewritten):
		remarks = append(remarks, "the file was truncated or replaced while it was being read; reload it")
		err = model.ErrInputChanged
	case cancelled && (l.decoded < l.state.Size || l.state.Pending != nil && !s.follow.Load()):
		remarks = append(remarks, "reading was stopped here, before the end")
	}
	l.state.Remote = nil
	trace := l.snapshot(remarks...)
	if trace == nil && earlier != nil && (cancelled || l.state.Size == 0) {
		trace, err, l.restarted = earlier, nil, false
	}
	if cancelled && trace != nil && s.follow.Load() {
		err = nil
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", s.source.Label(), source.WithoutPath(err))
	}
	update := l.progress()
	update.Trace = trace
	update.Finished = true
	update.Err = err
	l.report(update)
	return trace, err
}

// attempt reads the source from its start.
func (l *load) attempt(ctx context.Context) error {
	s := l.session
	l.input = s.newInput()
	l.decoder = nil
	l.state = source.Extent{}
	l.decoded = 0
	l.stride = firstStride
	if err := l.input.Open(ctx, s.options.Stdin, s.follow.Load); err != nil {
		return err
	}
	if s.options.HangUp != nil && s.source.IsSocket() {
		defer context.AfterFunc(s.options.HangUp, l.input.Stop)()
	}
	l.input.Pace(0)
	following := false
	for first := true; ; first = false {
		// Without following, a file's size is taken once, or a busy writer would keep the load from ever ending.
		wasFollowing := following
		following = s.follow.Load() && s.CanFollow() && l.input.CanGrow()
		if first || following || wasFollowing || l.state.Pending != nil {
			if err := l.poll(ctx, following || wasFollowing); err != nil {
				return err
			}
		}
		ended := !following && l.state.Pending == nil
		if err := l.step(ctx, ended); err != nil {
			return l.explain(ctx, err)
		}
		if ended && l.decoded == l.state.Size {
			return l.explain(ctx, nil)
		}
		l.input.Pace(l.decoded)
		l.reportChange()
		if l.decoder != nil && l.decoded < l.state.Size {
			continue
		}
		if err := source.Wait(ctx, l.state.Pending); err != nil {
			if l.decoder != nil {
				// The decoder may be holding back its last records in case more of them come.
				_ = l.decoder.Advance(context.WithoutCancel(ctx), l.decoded, true)
			}
			return err
		}
	}
}

func (l *load) poll(ctx context.Context, following bool) error {
	state, err := l.input.Poll(ctx, following)
	if err == nil {
		l.state = state
		l.session.arrived.Store(state.Size)
	}
	return err
}

// step finds the format if that is still to do, and decodes one stride.
func (l *load) step(ctx context.Context, ended bool) error {
	if l.decoder == nil {
		format, err := l.input.Detect(ctx, l.state.Size, ended)
		if format == nil {
			return err
		}
		l.decoder = format.New(l.input)
		if keeper, keeps := l.decoder.(decode.SecretKeeper); keeps {
			keeper.SetSecrets(l.session.options.Secrets)
		}
	}
	target := l.state.Size
	if l.session.options.Progress != nil {
		target = min(target, l.decoded+l.stride)
	}
	last := ended && target == l.state.Size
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
	if _, changed := l.input.Poll(ctx, false); errors.Is(changed, source.ErrRewritten) {
		return source.ErrRewritten
	}
	switch {
	case err == nil || l.state.Lost == nil || errors.Is(err, source.ErrArchive):
		return err
	case l.decoder == nil:
		return fmt.Errorf("no trace could be read: %w", l.state.Lost)
	}
	return fmt.Errorf("%w; %w", err, l.state.Lost)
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
	trace.Name = l.session.source.Name
	trace.Remote = l.state.Remote
	trace.Others = nil
	if trace.Replica != "" {
		trace.Name = trace.Replica + " in " + trace.Name
	}
	trace.Notices = slices.Concat(l.input.Notices(l.state), trace.Notices)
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
	update := Update{Done: l.decoded, Total: state.Total, CaughtUp: l.decoder == nil || l.decoded == state.Size}
	if state.Total > 0 && state.Size > 0 {
		update.Done = int64(float64(state.Done) * (float64(l.decoded) / float64(state.Size)))
		update.CaughtUp = update.CaughtUp && state.Pending == nil
	}
	return update
}

// reportChange sends an update if there is news, and the last trace has had its time on screen.
func (l *load) reportChange() {
	update := l.progress()
	if l.session.options.Progress == nil || update == l.reported || l.quiet && !update.CaughtUp {
		return
	}
	if time.Since(l.reportedAt) < updateInterval-source.PollInterval/5 || l.decoder == nil && (l.restarted || l.quiet) {
		return
	}
	l.reported, l.quiet = update, false
	started := time.Now()
	update.Trace = l.snapshot()
	if update.Trace != nil {
		// A snapshot of millions of pauses takes a while, and must not crowd out the decoding.
		l.reportedAt = time.Now().Add(3 * max(time.Since(started)-updateInterval/5, 0))
	}
	update.Restarted, l.restarted = l.restarted, false
	l.session.options.Progress(update)
}

// report sends an update whatever the time.
func (l *load) report(update Update) {
	if progress := l.session.options.Progress; progress != nil {
		update.Restarted = l.restarted
		l.restarted = false
		l.reported = Update{}
		progress(update)
	}
}
