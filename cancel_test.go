package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/loaders/tuningfork/synthetic"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
	"fermata/model/sched"
	"fermata/model/table"
	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// fuse is a context that ends once it has been looked at so many times.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (f *fuse) look() {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
}

func (f *fuse) Done() <-chan struct{} { f.look(); return f.Context.Done() }
func (f *fuse) Err() error            { f.look(); return f.Context.Err() }

// question writes out an answer about a trace.
type question func(ctx context.Context, w io.Writer, trace *model.Trace) error

func writeSections(w io.Writer, sections []model.Section, err error) error {
	for _, section := range sections {
		for _, fact := range section.Facts {
			_, _ = fmt.Fprintln(w, section.Title, fact.Name, fact.Value)
		}
	}
	return err
}

// questionsAbout lists all that the window may ask in the background, and give up when the user moves on.
func questionsAbout(trace *model.Trace) map[string]question {
	r, size := model.Range{From: trace.Duration / 8, To: trace.Duration}, image.Pt(400, 300)
	raster := &paint.Raster{}
	raster.Resize(size)
	canvas := &paint.Canvas{Surface: raster, Palette: paint.Light(), Scale: 1}
	painted := func(w io.Writer) error { _, err := fmt.Fprint(w, crc32.ChecksumIEEE(raster.Image.Pix)); return err }
	questions := map[string]question{
		"findings": func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			findings, err := analysis.Findings(ctx, trace, r, nil)
			_, _ = fmt.Fprint(w, findings)
			return err
		},
		"verdicts": func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			verdicts, err := analysis.Verdicts(ctx, trace, r, nil)
			for _, verdict := range verdicts {
				_, _ = fmt.Fprintln(w, verdict.Headline, verdict.Culprit, verdict.Flags, len(verdict.Symptoms))
			}
			return err
		},
		"standing in a fleet": func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			standings, err := compare.AssessAll(ctx, []compare.Side{{Trace: trace, Range: r}}, nil)
			if err != nil {
				return err
			}
			return json.NewEncoder(w).Encode(standings)
		},
		"summary": func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			sections, err := analysis.Summary(ctx, trace, r)
			return writeSections(w, sections, err)
		},
	}
	if trace.Threads != nil || trace.Stops != nil {
		questions["breakdown"] = func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			breakdown, err := sched.ExplainRange(ctx, trace, r)
			if err != nil {
				return err
			}
			return writeSections(w, breakdown.Sections(), nil)
		}
	}
	if trace.Threads != nil {
		questions["explanation"] = func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			sections, err := sched.Explain(ctx, trace.Threads, r)
			return writeSections(w, sections, err)
		}
	}
	for i, sheet := range trace.Sheets {
		questions["sheet "+sheet.ID] = func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			if sheet.Table == nil {
				sections, err := trace.Sheets[i].Facts(ctx, r)
				return writeSections(w, sections, err)
			}
			rows, err := trace.Sheets[i].Table(ctx, r)
			if err != nil {
				return err
			}
			return table.WriteCSV(w, rows, ',')
		}
	}
	for _, source := range trace.TrackSources {
		questions["tracks "+source.ID] = func(ctx context.Context, w io.Writer, trace *model.Trace) error {
			input := scenes.Input{Trace: trace, Picks: scenes.Picks{Only: []string{source.ID}}}
			scene, err := scenes.Build(ctx, scenes.Spec{Inputs: []scenes.Input{input}})
			if err != nil {
				return err
			}
			new(timeline.Renderer).Paint(canvas, size, scene, timeline.View{Range: r})
			return painted(w)
		}
	}
	for _, view := range figure.Views() {
		if view.Applies(trace) {
			questions["figure "+view.Name] = func(ctx context.Context, w io.Writer, trace *model.Trace) error {
				built, err := view.Build(ctx, figure.Subject{Trace: trace, Range: r, At: r.To})
				if err != nil {
					return err
				}
				canvas.Rect(raster.Image.Rect, canvas.Background)
				built.Paint(canvas, raster.Image.Rect)
				return painted(w)
			}
		}
	}
	return questions
}

func TestAQuestionThatIsGivenUpFailsOrIsAnsweredInFull(t *testing.T) {
	file := func(path string) func(*testing.T) []byte {
		return func(t *testing.T) []byte { return corpus.Read(t, path) }
	}
	for name, read := range map[string]func(*testing.T) []byte{
		"eventlog": file("assets/demos/server.eventlog"),
		"sparks":   file(corpus.Testdata("ghc/fizzle.eventlog.gz")),
		"profiled": file(corpus.Testdata("ghc/profiled.eventlog.gz")),
		"GC log":   file(corpus.Testdata("jvm/21-g1-trace.log.gz")),
		"regions":  file(corpus.Testdata("regions/leak21.log.gz")),
		"JFR":      file(corpus.Testdata("jfr/lock.jfr.gz")),
		"Go":       file(corpus.Testdata("go/queue.trace.gz")),
		"hp":       file(corpus.Testdata("hp/hc.hp.gz")),
		"OpenJ9":   func(t *testing.T) []byte { return corpus.Read(t, corpus.Path(t, "openj9/openj9-gencon.log")) },
		"GCSpy":    func(t *testing.T) []byte { return corpus.Read(t, corpus.Path(t, "gcspy/gcspy-reconstructed.gz")) },
		"TuningFork": func(t *testing.T) []byte {
			var data bytes.Buffer
			if err := synthetic.Workload(&data, 50<<10); err != nil {
				t.Fatal(err)
			}
			return data.Bytes()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := read(t)
			load := func() *model.Trace {
				session := loaders.Open(loaders.Memory(name, data), loaders.Options{})
				t.Cleanup(func() { _ = session.Close() })
				trace, err := session.Load(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				return analysis.Enrich(trace)
			}
			for title, ask := range questionsAbout(load()) {
				giveUpAtEachStep(t, title, ask, load)
			}
		})
	}
}

func giveUpAtEachStep(t *testing.T, title string, ask question, load func() *model.Trace) {
	answer := func(ctx context.Context, trace *model.Trace) (string, error) {
		var text strings.Builder
		err := ask(ctx, &text, trace)
		return text.String(), err
	}
	want, wantErr := answer(t.Context(), load())
	for looks := int64(0); ; looks += 1 + looks/3 {
		trace, burnt := load(), false
		for _, indexes := range []string{"not built", "built"} {
			f := &fuse{}
			f.Context, f.cancel = context.WithCancel(t.Context())
			f.left.Store(looks)
			if got, err := answer(f, trace); err == nil && got != want {
				t.Fatalf("%s, given up after %d looks with its indexes %s, gave a wrong answer:\n%.500s\nwant:\n%.500s",
					title, looks, indexes, got, want)
			}
			burnt = burnt || f.Context.Err() != nil
			f.cancel()
			if got, err := answer(t.Context(), trace); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s, given up after %d looks, spoilt the next answer: %v\n%.500s\nwant %v:\n%.500s",
					title, looks, err, got, wantErr, want)
			}
		}
		if !burnt {
			return
		}
	}
}
