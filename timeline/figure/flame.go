package figure

import (
	"cmp"
	"context"
	"hash/crc32"
	"image"
	"image/color"
	"slices"
	"strings"

	"fermata/model"
	"fermata/timeline/paint"
)

const (
	flameRow      = 20 // in layout units
	leastFlameRow = 16
	flameRoot     = "all"
	findNothing   = "-"
)

// flame is the call tree of a profile's samples, with the root at the top.
type flame struct {
	profile model.Profile
	samples *model.StackSamples
	calls   []flameNode // the root first
	zoom    int32       // the node that fills the width
	find    string      // in lower case
	found   int64       // the weight of the stacks with a frame that matches
}

// flameNode is a frame as reached by one path.
type flameNode struct {
	frame, parent int32
	total, own    int64   // weights
	count         int64   // of the samples in total
	children      []int32 // the largest first
}

func buildFlame(ctx context.Context, subject Subject) (Figure, error) {
	f := &panels{settings: settings{set: subject.Set}}
	inverted := f.pick("from", "From", "callers", "callees") == "callees"
	zoom := f.free("zoom", "Zoom", flameRoot)
	find := strings.ToLower(f.free("find", "Find", findNothing))
	if find == findNothing {
		find = ""
	}
	var id string
	for _, side := range subject.sides() {
		profiles := side.Trace.Profiles
		if len(profiles) == 0 {
			return nil, missing(side.Trace, "time profile", model.ProfileFeature)
		}
		ids := make([]string, len(profiles))
		for i, profile := range profiles {
			ids[i] = profile.ID
		}
		if id == "" {
			id = f.pick("profile", "Profile", ids...)
		}
		i := slices.Index(ids, id)
		if i < 0 {
			return nil, missing(side.Trace, id+" profile", model.ProfileFeature)
		}
		samples, err := profiles[i].Samples.Get(ctx)
		if err != nil {
			return nil, err
		}
		graph := &flame{profile: profiles[i], samples: samples, find: find}
		graph.grow(side.Range, inverted)
		graph.zoom = graph.follow(zoom)
		f.parts, f.labels = append(f.parts, graph), append(f.labels, cmp.Or(side.Label, side.Trace.Name))
	}
	return f, f.err
}

func (f *flame) grow(r model.Range, inverted bool) {
	f.calls = []flameNode{{frame: -1}}
	known := map[[2]int32]int32{}
	for id, sum := range f.samples.ByStack(r) {
		if sum.Count == 0 {
			continue
		}
		stack, at := f.samples.Stacks.At(model.StackID(id)), int32(0)
		if f.find != "" && slices.ContainsFunc(stack, f.matches) {
			f.found += sum.Weight
		}
		if inverted {
			stack = slices.Clone(stack)
			slices.Reverse(stack)
		}
		f.calls[0].total += sum.Weight
		f.calls[0].count += sum.Count
		for _, frame := range stack {
			child, seen := known[[2]int32{at, frame}]
			if !seen {
				child = int32(len(f.calls))
				known[[2]int32{at, frame}] = child
				f.calls[at].children = append(f.calls[at].children, child)
				f.calls = append(f.calls, flameNode{frame: frame, parent: at})
			}
			at = child
			f.calls[at].total += sum.Weight
			f.calls[at].count += sum.Count
		}
		f.calls[at].own += sum.Weight
	}
	for _, node := range f.calls {
		slices.SortStableFunc(node.children, func(a, b int32) int { return cmp.Compare(f.calls[b].total, f.calls[a].total) })
	}
}

func (f *flame) frame(id int32) model.Frame {
	if id < 0 {
		return model.Frame{Name: flameRoot}
	}
	return f.samples.Stacks.Frames.At(int(id))
}

func (f *flame) fullName(id int32) string { return f.frame(id).FullName() }

func (f *flame) matches(frame int32) bool {
	return strings.Contains(strings.ToLower(f.fullName(frame)), f.find)
}

// path names a node by its frames from the root, with semicolons between.
func (f *flame) path(node int32) string {
	var names []string
	for ; node != 0; node = f.calls[node].parent {
		names = append(names, f.fullName(f.calls[node].frame))
	}
	slices.Reverse(names)
	return cmp.Or(strings.Join(names, ";"), flameRoot)
}

// follow goes as far along a path as this range's samples do.
func (f *flame) follow(path string) (node int32) {
	for {
		children := f.calls[node].children
		i := slices.IndexFunc(children, func(child int32) bool {
			return strings.HasPrefix(path+";", f.fullName(f.calls[child].frame)+";")
		})
		if i < 0 {
			return node
		}
		node = children[i]
		path = (path + ";")[len(f.fullName(f.calls[node].frame))+1:]
	}
}

func (f *flame) depth(node int32) (rows int) {
	for level := []int32{node}; len(level) > 0; rows++ {
		var next []int32
		for _, n := range level {
			next = append(next, f.calls[n].children...)
		}
		level = next
	}
	return rows
}

func (f *flame) cost(weight int64) string {
	return model.Share(weight, f.calls[0].total).String() + " · " + f.profile.Unit.Of(float64(weight)).String()
}

func (f *flame) paint(c *paint.Canvas, area image.Rectangle, prefix string) Prober {
	if f.calls[0].total == 0 {
		paintMessage(c, area, prefix+"No samples were taken in this range")
		return noHit
	}
	note := "width is " + f.profile.Measure + " · click a frame to zoom in"
	if f.zoom != 0 {
		note = "zoomed in · click the top frame to go back up"
	}
	if f.find != "" {
		note = "found in " + f.cost(f.found)
	}
	room := paintHeading(c, area, prefix+model.Count(f.calls[0].count).String()+" samples", note, nil)
	room.Max.Y -= c.Px(6)
	height := min(max(room.Dy()/f.depth(f.zoom), c.Px(leastFlameRow)), c.Px(flameRow+4))
	period := float64(max(f.samples.Period, 1))
	perPeriod := float64(room.Dx()) / (float64(max(f.calls[f.zoom].total, 1)) / period)

	var boxes []image.Rectangle
	var nodes []int32
	var draw func(node int32, before int64, y int)
	draw = func(node int32, before int64, y int) {
		x := func(weight int64) int { return room.Min.X + int(float64(weight)/period*perPeriod+0.5) }
		box := image.Rect(x(before), y, x(before+f.calls[node].total), y+height)
		if box.Empty() {
			return
		}
		if box.Max.Y > room.Max.Y { // a stub says that there is more below
			c.Rect(image.Rect(box.Min.X, y, max(box.Max.X-c.Px(1), box.Min.X+1), y+c.Px(3)), c.Wash(c.Faint, 0.6))
			return
		}
		f.paintFrame(c, node, box)
		boxes, nodes = append(boxes, box), append(nodes, node)
		for _, child := range f.calls[node].children {
			draw(child, before, box.Max.Y)
			before += f.calls[child].total
		}
	}
	draw(f.zoom, 0, room.Min.Y)
	return func(at image.Point) Hit {
		if i := slices.IndexFunc(boxes, at.In); i >= 0 {
			return f.hit(nodes[i])
		}
		return Hit{}
	}
}

// fill gives each module a hue, and each of its frames a slightly different strength of it.
func (f *flame) fill(c *paint.Canvas, id int32) color.NRGBA {
	frame := f.frame(id)
	switch {
	case id < 0 || f.find != "" && !f.matches(id):
		return c.Wash(c.Tone(model.ToneMuted), 0.4)
	case f.find != "":
		return c.Accent
	}
	tone := model.Category(int(crc32.ChecksumIEEE([]byte(frame.Module)) % (model.Categories - 2)))
	strength := 0.5
	if c.Dark {
		strength = 0.8
	}
	return c.Wash(c.Tone(tone), strength+0.05*float64(crc32.ChecksumIEEE([]byte(frame.Name))%4))
}

func (f *flame) paintFrame(c *paint.Canvas, node int32, box image.Rectangle) {
	n := &f.calls[node]
	box.Max.Y -= c.Px(1)
	if box.Dx() > c.Px(2) {
		box.Max.X -= c.Px(1)
	}
	fill := f.fill(c, n.frame)
	c.Round(box, c.Px(2), fill)
	if box.Dx() < c.Px(30) {
		return
	}
	ink, y := paint.InkOn(fill), (box.Min.Y+box.Max.Y)/2
	name := c.Fit(f.frame(n.frame).Name, paint.Small, box.Dx()-c.Px(9))
	c.Write(name, box.Min.X+c.Px(5), y, paint.Left, ink)
	if cost := c.Shape(f.cost(n.total), paint.Small); name != nil && name.Width+cost.Width+c.Px(24) < box.Dx() {
		c.Write(cost, box.Max.X-c.Px(5), y, paint.Right, paint.Mix(fill, ink, 0.72))
	}
}

func (f *flame) hit(node int32) Hit {
	n := &f.calls[node]
	frame := f.frame(n.frame)
	section := model.Section{Title: frame.Name}
	section.Add("Module", model.Text(frame.Module))
	section.Add("Source", model.Text(frame.Location))
	section.Add("Samples", model.Count(n.count))
	section.Add("With what is below", model.Text(f.cost(n.total)))
	section.Add("By itself", model.Text(f.cost(n.own)))
	hit := Hit{Tip: []string{frame.Name}, Details: func(context.Context) ([]model.Section, error) { return []model.Section{section}, nil }}
	for _, fact := range section.Facts {
		hit.Tip = append(hit.Tip, fact.Name+"\t"+fact.Value.String())
	}
	if node == f.zoom {
		node = n.parent
	}
	hit.Set = map[string]string{"zoom": f.path(node)}
	return hit
}
