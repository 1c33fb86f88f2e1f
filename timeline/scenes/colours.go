package scenes

import (
	"hash/crc32"
	"maps"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// NamedKinds is how many names of one track get a colour each. If there are more, those that take most time do.
const NamedKinds = 64

// The entries of a legend that stand for no kind.
const (
	OtherKinds = "other names"
	BeyondName = "stopped, not in a GC pause"
)

// Colours gives each named thing a tone of its own. A thing keeps the tone that its loader asked for unless another
// has taken that. Nothing here depends on the view or the selection, so a thing looks the same in every picture.
type Colours struct {
	byName  map[string]model.Tone
	taken   [model.Tones]bool
	earlier [model.Tones]bool // taken before the track in hand
	// greyKept says that ToneMuted waits for the thread lanes, where a sleep in a bright colour would look like work.
	greyKept bool
}

// ColoursOf returns the colours of a trace's usual tracks, as a timeline of it alone draws them.
func ColoursOf(trace *model.Trace) *Colours { return usualColours([]Part{{Trace: trace}}) }

// Clone returns a copy in which more can be claimed.
func (c *Colours) Clone() *Colours {
	return &Colours{byName: maps.Clone(c.byName), taken: c.taken, earlier: c.taken}
}

func usualColours(parts []Part) *Colours {
	c := &Colours{byName: map[string]model.Tone{}}
	c.Claim(OtherKinds, model.ToneOthers)
	c.Claim(BeyondName, BeyondTone)
	c.greyKept = slices.ContainsFunc(parts, func(part Part) bool { return part.Trace.Threads != nil })
	c.taken[model.ToneMuted] = c.greyKept
	c.taken[model.ToneFailure] = slices.ContainsFunc(parts, hasFailures)
	for _, part := range parts {
		for _, track := range part.Trace.Tracks {
			if !track.Hidden {
				c.claimTrack(track, part.Trace)
			}
		}
		c.ClaimKinds(part.Trace.Pauses)
	}
	return c
}

func hasFailures(part Part) bool {
	return part.Trace.Pauses.Len() > 0 && part.Trace.Pauses.Failures().Len() > 0
}

// sceneColours serves intervals before charts and lanes, since the figures draw them too and know of no scene.
func sceneColours(s *Scene) *Colours {
	c := usualColours(s.Parts)
	for _, track := range s.Tracks {
		c.ClaimKinds(track.Intervals()...)
	}
	for _, track := range s.Tracks {
		c.claimTrack(track.Track, s.Parts[track.Part].Trace)
	}
	return c
}

func (c *Colours) claimTrack(track model.Track, trace *model.Trace) {
	c.ClaimKinds(track.Intervals()...) // which also starts a new track
	if style := LaneStyle(track.Shape); style != nil {
		for _, state := range style.States {
			if c.greyKept && state.Thin && state.Tone == model.ToneMuted && state.Name != "" {
				c.byName[state.Name], c.greyKept = model.ToneMuted, false
			}
			c.Claim(state.Name, state.Tone)
		}
	}
	if shape, is := track.Shape.(model.Chart); is {
		for _, layer := range shape.InView(trace.Extent()).Layers {
			c.Claim(layer.Name, layer.Tone)
		}
	}
}

// ClaimKinds colours the names of a track's lists. The shortest name keeps a tone that several ask for: "Young",
// rather than "Prepare Mixed".
func (c *Colours) ClaimKinds(lists ...*model.Intervals) {
	c.earlier = c.taken
	lists = slices.DeleteFunc(slices.Clone(lists), func(list *model.Intervals) bool { return list == nil })
	kinds, tooMany := firstNames(lists)
	if tooMany {
		kinds = longestKinds(lists)
	}
	slices.SortStableFunc(kinds, func(a, b model.Kind) int { return len(a.Name) - len(b.Name) })
	for _, kind := range kinds {
		if !c.taken[kind.Tone] || slices.Contains(c.taken[model.Category(0):], false) { // else it is among the other names
			c.Claim(kind.Name, kind.Tone)
		}
	}
}

// Claim returns the tone of a name, and keeps it for that name.
func (c *Colours) Claim(name string, wanted model.Tone) model.Tone {
	tone := c.Tone(name, wanted)
	if _, known := c.byName[name]; !known && name != "" {
		c.earlier[wanted] = false // the next that asks for it is on this track
		c.byName[name] = tone
		c.taken[tone] = true
	}
	return tone
}

// Tone returns a thing's tone, or the one that it would get. If another track has the wanted one, it gets the most
// alike, so that red still alarms. Within a track it must look different, and a spare goes by the name, so that it is
// the same in most traces. When every tone is taken, the wanted one has to be shared.
func (c *Colours) Tone(name string, wanted model.Tone) model.Tone {
	if tone, known := c.byName[name]; known {
		return tone
	}
	if name == "" || !c.taken[wanted] || wanted == model.ToneOthers {
		return wanted
	}
	if c.earlier[wanted] && wanted < model.Category(0) {
		if alike, found := paint.MostAlike(wanted, func(tone model.Tone) bool { return !c.taken[tone] }); found {
			return alike
		}
	}
	first := int(crc32.ChecksumIEEE([]byte(name)) % model.DistinctSpares)
	for i := range model.DistinctSpares {
		if spare := model.Spare((first + i) % model.DistinctSpares); !c.taken[spare] {
			return spare
		}
	}
	for _, from := range []model.Tone{model.Category(0), 0} { // tones with a meaning go last
		if free := slices.Index(c.taken[from:], false); free >= 0 {
			return from + model.Tone(free)
		}
	}
	return wanted
}

// Or returns the tone of a name if it has one, and else the given tone.
func (c *Colours) Or(name string, otherwise model.Tone) model.Tone {
	if tone, known := c.byName[name]; known {
		return tone
	}
	return otherwise
}

// OfKind returns the tone of the intervals of a name. Those that got none of their own are all ToneOthers.
func (c *Colours) OfKind(name string) model.Tone { return c.Or(name, model.ToneOthers) }

// KindKeys gives a key to each name that some lists have members of, and one that counts those without a colour.
func (c *Colours) KindKeys(lists []*model.Intervals) (keys []paint.Key) {
	others := paint.Key{Name: OtherKinds, Tone: model.ToneOthers}
	for kind := range byKind(lists, addUses) {
		key := paint.Key{Name: kind.Name, Tone: c.OfKind(kind.Name)}
		switch {
		case kind.Name == "":
		case key.Tone == others.Tone:
			others.Count++
		case !slices.Contains(keys, key):
			keys = append(keys, key)
		}
	}
	if others.Count > 0 {
		keys = append(keys, others)
	}
	return keys
}

// WithMarks returns the colours with those of some marks, which are only known once they are in view.
func (c *Colours) WithMarks(marks []model.Mark) *Colours {
	wider := c
	for _, mark := range marks {
		if _, known := wider.byName[mark.Name]; known {
			continue
		}
		if wider == c {
			wider = c.Clone()
		}
		wider.Claim(mark.Name, mark.Tone)
	}
	return wider
}

// LaneStyle returns that of an activity chart or a lane, and nil for other shapes.
func LaneStyle(shape model.Shape) *model.LaneStyle {
	switch shape := shape.(type) {
	case model.Activity:
		return shape.Style
	case model.Band:
		return shape.Style
	}
	return nil
}

// BeyondTone is that of the part of a stop that lies outside its pause.
const BeyondTone = model.ToneSafepoint

// Colours returns those of everything on the scene's tracks.
func (s *Scene) Colours() *Colours {
	if s.colours == nil {
		return sceneColours(s)
	}
	return s.colours
}
