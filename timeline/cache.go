package timeline

import (
	"slices"
	"strings"
	"sync"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// cache keeps, from one frame to the next, what takes a pass over a track's data: the entries of its legend, an index
// of what that legend leaves, and the spread of its lengths. Any goroutine may use it.
type cache struct {
	keys    memo[*model.Intervals, []paint.Key]
	masks   memo[*model.Kind, []model.Time]
	subsets memo[*model.Intervals, *subset]
	stacks  memo[*model.Series, *model.Series]
	spreads memo[members, spread]
}

// memo keeps results of one sort, and forgets what a frame has not used.
type memo[Source comparable, Result any] struct {
	mutex       sync.Mutex
	now, before map[memoKey[Source]]func() Result
}

type memoKey[Source comparable] struct {
	source  Source
	colours *scenes.Colours
	muted   string
}

// get builds a result once, even if several ask for it together.
func (m *memo[Source, Result]) get(source Source, l look, build func() Result) Result {
	key := memoKey[Source]{source, l.colours, strings.Join(l.muted, "\x00")}
	m.mutex.Lock()
	result := m.now[key]
	if result == nil {
		result = m.before[key]
	}
	if result == nil {
		result = sync.OnceValue(build)
	}
	m.now[key] = result
	m.mutex.Unlock()
	return result()
}

func (m *memo[Source, Result]) nextFrame() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.before, m.now = m.now, map[memoKey[Source]]func() Result{}
}

func (c *cache) nextFrame() {
	c.keys.nextFrame()
	c.masks.nextFrame()
	c.subsets.nextFrame()
	c.stacks.nextFrame()
	c.spreads.nextFrame()
}

// prepareClick starts the passes that a click or a double click on the entry under the pointer would need, so that
// its frame finds them done.
func (f *Frame) prepareClick(pointed Pointed) {
	i := f.indexOf(pointed.Part, pointed.ID)
	if pointed.Control != LegendEntry || i < 0 {
		return
	}
	r := &f.rows[i]
	a := scenes.Arrangement{Muted: map[string][]string{r.legend.ID: r.look.muted}}
	for _, next := range []scenes.Arrangement{
		a.ToggleEntry(r.legend.Legend, pointed.Entry), a.Isolate(r.legend.Legend, pointed.Entry),
	} {
		l := r.look
		l.muted = next.Muted[r.legend.ID]
		go newPainter(r.Shape, nil, l)
	}
}

func (l look) kindKeys(lists ...*model.Intervals) []paint.Key {
	if len(lists) == 0 {
		return nil
	}
	build := func() []paint.Key { return slices.Clip(l.colours.KindKeys(lists)) }
	return l.cache.keys.get(lists[0], look{colours: l.colours}, build)
}

// mask has -1 for each of a list's kinds whose entry is hidden, and 0 for the others.
func (l look) mask(list *model.Intervals) []model.Time {
	return l.cache.masks.get(&list.Kinds[len(list.Kinds)-1], l, func() []model.Time {
		mask := make([]model.Time, len(list.Kinds))
		var hiddenTones [model.Tones]bool // each entry has its own
		for _, name := range l.muted {
			tone := l.colours.OfKind(name)
			hiddenTones[tone] = hiddenTones[tone] || tone != model.ToneOthers || name == scenes.OtherKinds
		}
		for i, kind := range list.Kinds {
			if hiddenTones[l.colours.OfKind(kind.Name)] {
				mask[i] = -1
			}
		}
		return mask
	})
}

// shown returns a list without its hidden kinds.
func (l look) shown(list *model.Intervals) members {
	if len(l.muted) == 0 || list.Len() == 0 {
		return list
	}
	return l.cache.subsets.get(list, l, func() *subset { return newSubset(list, l.mask(list), nil) })
}
