package report

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"html"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

const hostile = `"><script>alert(1)</script><img src=//x> <cache&evict>`

// sample has the hostile label wherever a trace can supply text.
func sample(pauses int) *model.Trace {
	list, random := &model.Intervals{}, rand.New(rand.NewPCG(1, 2))
	kind := list.Intern(model.Kind{Name: hostile, Cause: hostile})
	for i := range model.Time(pauses) {
		at := i * model.Second
		list.Append(model.Interval{Range: model.Range{From: at, To: at + model.Time(random.IntN(1e8))}, Kind: kind})
	}
	end := model.Time(pauses) * model.Second
	list.Append(model.Interval{Range: model.Range{From: end, To: end + 777*model.Millisecond}, Kind: kind})
	facts := []model.Section{{Title: hostile, Facts: []model.Fact{{Name: hostile, Value: model.Count(1).With(hostile)}},
		Lines: []string{hostile}}}
	return analysis.Enrich(&model.Trace{
		Name: hostile, Runtime: []string{hostile}, Flags: []string{hostile}, Duration: end + model.Second, Pauses: list,
		Notices: []model.Notice{{Message: hostile, Line: 3}}, Hints: []model.Hint{{Feature: hostile, Advice: hostile}},
		Tracks: []model.Track{{ID: "pauses", Title: hostile, Shape: model.Pauses{Intervals: list}}},
		Sheets: []model.Sheet{{ID: "own", Title: hostile,
			Facts: func(context.Context, model.Range) ([]model.Section, error) { return facts, nil }}},
	})
}

func request(t *testing.T, traces ...*model.Trace) Request {
	t.Helper()
	spec := scenes.Spec{Alignment: scenes.AlignStart}
	for _, trace := range traces {
		spec.Inputs = append(spec.Inputs, scenes.Input{Trace: trace})
	}
	scene, err := scenes.Build(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return Request{Scene: scene, Range: model.Everything(), Palette: paint.Light()}
}

func written(t *testing.T, traces ...*model.Trace) string {
	t.Helper()
	var out strings.Builder
	if err := write(t.Context(), &out, request(t, traces...)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLabelsStayTextAndNothingIsFetched(t *testing.T) {
	page := written(t, sample(10), sample(3))
	if strings.Contains(page, "<script") || strings.Contains(page, "<cache") || !strings.Contains(html.UnescapeString(page), hostile) {
		t.Errorf("got %s\nwant %q as text", page, hostile)
	}
	pictures := 0
	for _, link := range regexp.MustCompile(`<\w+ [^<>]*?\b(?:src|href)="?([^" >]*)`).FindAllStringSubmatch(page, -1) {
		_, encoded, isData := strings.Cut(link[1], ";base64,")
		if !isData && !strings.HasPrefix(link[1], "#") {
			t.Errorf("the page refers to %s", link[1])
		}
		if svg, _ := base64.StdEncoding.DecodeString(encoded); bytes.Contains(svg, []byte("<script")) {
			t.Errorf("got %s\nwant no script in a picture", svg)
		} else if len(svg) > 0 {
			pictures++
		}
	}
	if pictures < 5 {
		t.Errorf("there are only %d pictures; want at least 5", pictures)
	}
}

func TestALongTraceGivesASmallPageLedByItsWorstPause(t *testing.T) {
	page := written(t, sample(100_000))
	if len(page) > 2<<20 {
		t.Errorf("the page has %d bytes; want at most 2 MiB", len(page))
	}
	for _, want := range []string{"long-pause", "could not be read", "the top 25 of 100,001 by length", `<td class="n">777 ms</td>`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestFlagsInAdviceAreSetApart(t *testing.T) {
	want := []piece{{"A well-fed heap: raise ", false}, {"-Xmx", true}, {", or try (", false}, {"-XX:+UseZGC", true}, {").", false}}
	if got := pieces("A well-fed heap: raise -Xmx, or try (-XX:+UseZGC)."); !slices.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}

func TestATraceWithNothingInIt(t *testing.T) {
	if page := written(t, analysis.Enrich(&model.Trace{Name: "bare"})); !strings.Contains(page, "<h1>bare</h1>") {
		t.Errorf("the page is:\n%s", page)
	}
}

func TestATableThatCannotBeReadFailsTheReport(t *testing.T) {
	trace := sample(3)
	trace.Sheets = []model.Sheet{{Table: func(context.Context, model.Range) (*model.Table, error) { return nil, model.ErrInputChanged }}}
	if err := write(t.Context(), io.Discard, request(t, trace)); !errors.Is(err, model.ErrInputChanged) {
		t.Errorf("got %v; want %v", err, model.ErrInputChanged)
	}
}

func TestATableThatIsTooLargeIsLeftOutWithANote(t *testing.T) {
	trace := sample(3)
	trace.Sheets = []model.Sheet{{Table: func(context.Context, model.Range) (*model.Table, error) { return nil, model.ErrTooLarge }}}
	if got, want := written(t, trace), "<small>too large</small>"; !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s in it", got, want)
	}
}
