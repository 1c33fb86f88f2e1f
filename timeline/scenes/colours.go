package scenes

import (
	"hash/crc32"
	"maps"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// NamedKinds is how many names of one list get a colour each. The eye cannot tell many more apart.
const NamedKinds = 16

// The entries of a legend that stand for no kind.
const (
	OtherKinds = "other names"
	BeyondName = "stopped, not in a GC pause"
)

// Colours gives each named thing a tone of its own. A thing keeps the tone that its loader asked for unless another
// has taken that. Nothing here depends on the view or the selection, so a thing looks the same in every picture.
type Colours struct {
	byName map[string]model.Tone
	taken  [model.Tones]bool
	// greyKept says that ToneMuted waits for the thread lanes, where a sleep in a bright colour would look like work.
	greyKept bool
}

// ColoursOf returns the colours of a trace's usual tracks and of one more list, as the timeline draws them.
func ColoursOf(trace *model.Trace, list *model.Intervals) *Colours {
	c := usualColours([]Part{{Trace: trace}})
	c.claimKinds(list)
	return c
}

func usualColours(parts []Part) *Colours {
	c := &Colours{byName: map[string]model.Tone{}}
	c.claim(OtherKinds, model.ToneOthers)
	c.claim(BeyondName, BeyondTone)
	c.taken[model.ToneFailure] = true
	c.greyKept = slices.ContainsFunc(parts, func(part Part) bool { return part.Trace.Threads != nil })
	c.taken[model.ToneMuted] = c.greyKept
	for _, part := range parts {
		for _, track := range part.Trace.Tracks {
			if !track.Hidden {
				c.claimTrack(track, part.Trace)
			}
		}
		c.claimKinds(part.Trace.Pauses)
	}
	return c
}

// sceneColours serves intervals before charts and lanes, since the figures draw them too and know of no scene.
func sceneColours(s *Scene) *Colours {
	c := usualColours(s.Parts)
	for _, track := range s.Tracks {
		for _, list := range track.Intervals() {
			c.claimKinds(list)
		}
	}
	for _, track := range s.Tracks {
		c.claimTrack(track.Track, s.Parts[track.Part].Trace)
	}
	return c
}

func (c *Colours) claimTrack(track model.Track, trace *model.Trace) {
	for _, list := range track.Intervals() {
		c.claimKinds(list)
	}
	if style := LaneStyle(track.Shape); style != nil {
		for _, state := range style.States {
			if c.greyKept && state.Thin && state.Tone == model.ToneMuted && state.Name != "" {
				c.byName[state.Name], c.greyKept = model.ToneMuted, false
			}
			c.claim(state.Name, state.Tone)
		}
	}
	if shape, is := track.Shape.(model.Chart); is {
		for _, layer := range shape.InView(trace.Extent()).Layers {
			c.claim(layer.Name, layer.Tone)
		}
	}
}

// claimKinds lets the shortest name keep a tone that several ask for: "Young", rather than "Prepare Mixed".
func (c *Colours) claimKinds(list *model.Intervals) {
	if list == nil {
		return
	}
	kinds, _ := firstNames(list.Kinds)
	slices.SortStableFunc(kinds, func(a, b model.Kind) int { return len(a.Name) - len(b.Name) })
	for _, kind := range kinds {
		c.claim(kind.Name, kind.Tone)
	}
}

// firstNames returns a kind for each of the names that get a colour, and whether there are more.
func firstNames(kinds []model.Kind) (first []model.Kind, more bool) {
	for _, kind := range kinds {
		if slices.ContainsFunc(first, func(other model.Kind) bool { return other.Name == kind.Name }) {
			continue
		}
		if len(first) == NamedKinds {
			return first, true
		}
		first = append(first, kind)
	}
	return first, false
}

func (c *Colours) claim(name string, wanted model.Tone) {
	if name != "" {
		tone := c.Tone(name, wanted)
		c.byName[name] = tone
		c.taken[tone] = true
	}
}

// Tone returns a thing's tone, or the one that it would get. A spare goes by the name, so that it is the same in most
// traces. When every tone is taken, the wanted one has to be shared.
func (c *Colours) Tone(name string, wanted model.Tone) model.Tone {
	if tone, known := c.byName[name]; known {
		return tone
	}
	if name == "" || !c.taken[wanted] {
		return wanted
	}
	first := int(crc32.ChecksumIEEE([]byte(name)) % model.Spares)
	for i := range model.Spares {
		if spare := model.Spare(first + i); !c.taken[spare] {
			return spare
		}
	}
	for tone := model.Tones - 1; tone >= 0; tone-- {
		if !c.taken[tone] {
			return model.Tone(tone)
		}
	}
	return wanted
}

// OfKind returns the tone of the intervals of a name. Those that got none of their own are all ToneOthers.
func (c *Colours) OfKind(name string) model.Tone {
	if tone, known := c.byName[name]; known {
		return tone
	}
	return model.ToneOthers
}

// KindKeys gives a key to each name of a list, and one to all that got no colour.
func (c *Colours) KindKeys(kinds []model.Kind) []paint.Key {
	first, more := firstNames(kinds)
	var keys []paint.Key
	for _, kind := range first {
		if kind.Name != "" {
			keys = append(keys, paint.Key{Name: kind.Name, Tone: c.OfKind(kind.Name)})
		}
	}
	if more {
		keys = append(keys, paint.Key{Name: OtherKinds, Tone: model.ToneOthers})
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
			wider = &Colours{byName: maps.Clone(c.byName), taken: c.taken}
		}
		wider.claim(mark.Name, mark.Tone)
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
