package timeline

import (
	"image"
	"image/color"

	"fermata/model"
	"fermata/timeline/paint"
)

// Overlay is what the user has pointed out. It lies over a frame, so that scrubbing repaints no tracks.
type Overlay struct {
	Selection model.Range // empty if there is none
	Cursor    *model.Time
	Item      *Item
	Path      *Path
}

// Patch is a rectangle of an overlay.
type Patch struct {
	image.Rectangle
	Colour color.NRGBA
}

// Tag is a small label of an overlay, centred on a point if the picture has room.
type Tag struct {
	Text string
	At   image.Point
}

// Place turns an overlay into rectangles and labels, for the window to show as objects or Paint to draw.
func (f *Frame) Place(o Overlay, palette *paint.Palette) (patches []Patch, tags []Tag) {
	hair := max(int(f.Scale+0.5), 1)
	add := func(x0, y0, x1, y1 int, colour color.NRGBA) {
		patches = append(patches, Patch{image.Rect(x0, y0, x1, y1), colour})
	}
	tagY := f.Ruler.Max.Y - int(9*f.Scale)
	if o.Selection.Length() > 0 {
		left, right := f.Whole.Span(o.Selection)
		add(left, f.Overview.Max.Y-3*hair, right, f.Overview.Max.Y, palette.Accent)
		left, right = f.Axis.Span(o.Selection)
		if right > 0 {
			add(left, f.Ruler.Max.Y, right, f.Plot.Max.Y, paint.Translucent(palette.Accent, 38))
			add(left, f.Ruler.Max.Y, left+hair, f.Plot.Max.Y, paint.Translucent(palette.Accent, 150))
			add(right-hair, f.Ruler.Max.Y, right, f.Plot.Max.Y, paint.Translucent(palette.Accent, 150))
			tags = append(tags, Tag{o.Selection.Length().String(), image.Pt((left+right)/2, tagY)})
		}
	}
	patches = append(patches, f.placePath(o.Path, hair, palette)...)
	if box := f.itemBox(o.Item).Inset(-hair); box.Dy() > 2*hair {
		add(box.Min.X, box.Min.Y, box.Max.X, box.Min.Y+hair, palette.Ink)
		add(box.Min.X, box.Max.Y-hair, box.Max.X, box.Max.Y, palette.Ink)
		add(box.Min.X, box.Min.Y, box.Min.X+hair, box.Max.Y, palette.Ink)
		add(box.Max.X-hair, box.Min.Y, box.Max.X, box.Max.Y, palette.Ink)
	} else if o.Item != nil && o.Item.Track == "" && o.Item.Length() > 0 { // a table's row: a bracket shows its time
		if left, right := f.Axis.Span(o.Item.Range); right-left > 3*hair {
			add(left, f.Plot.Min.Y, right, f.Plot.Min.Y+2*hair, palette.Ink)
			add(right-hair, f.Plot.Min.Y, right, f.Plot.Max.Y, paint.Translucent(palette.Ink, 90))
		}
	}
	if o.Cursor != nil {
		instant := model.Range{From: *o.Cursor, To: *o.Cursor}
		x, _ := f.Whole.Span(instant)
		add(x, f.Overview.Min.Y, x+hair, f.Overview.Max.Y, paint.Translucent(palette.Ink, 190))
		if x, right := f.Axis.Span(instant); right > 0 {
			add(x, f.Ruler.Max.Y, x+hair, f.Plot.Max.Y, paint.Translucent(palette.Ink, 150))
			crowded := len(tags) > 0 && max(tags[0].At.X-x, x-tags[0].At.X) < int(90*f.Scale)
			if !crowded && !f.timeFormat.Part.Trace.Untimed {
				tags = append(tags, Tag{f.timeFormat.Label(*o.Cursor, f.Axis.PerPixel()), image.Pt(x, tagY)})
			}
		}
	}
	return patches, tags
}

func (f *Frame) itemBox(item *Item) image.Rectangle {
	if item == nil {
		return image.Rectangle{}
	}
	for _, row := range f.rows {
		if left, right := f.Axis.Span(item.Range); row.Part == item.Part && row.ID == item.Track && right-left > int(3*f.Scale) {
			area := slot(row.area, item.Row, max(item.Rows, 1))
			return image.Rect(left, area.Min.Y, right, area.Max.Y).Intersect(row.window)
		}
	}
	return image.Rectangle{}
}

// TagBox returns where a tag goes, and the area to be cleared for it, so that no label of the ruler is left half hidden.
func (f *Frame) TagBox(c *paint.Canvas, tag Tag) (box, cleared image.Rectangle) {
	size := image.Pt(c.Shape(tag.Text, paint.Small).Width+c.Px(12), c.Px(17))
	corner := image.Pt(max(min(tag.At.X-size.X/2, f.Size.X-size.X), 0), tag.At.Y-size.Y/2)
	box = image.Rectangle{corner, corner.Add(size)}
	cleared = box
	for _, label := range f.tickLabels {
		if label.Inset(-c.Px(2)).Overlaps(box) {
			cleared = cleared.Union(label)
		}
	}
	return box, cleared
}

// PaintTag draws a tag in its box.
func PaintTag(c *paint.Canvas, text string, box image.Rectangle) {
	c.Round(box, c.Px(3), c.Accent)
	c.Write(c.Shape(text, paint.Small), (box.Min.X+box.Max.X)/2, (box.Min.Y+box.Max.Y)/2, paint.Centre, paint.InkOn(c.Accent))
}

// Paint draws an overlay into the picture itself, for export.
func (f *Frame) Paint(c *paint.Canvas, o Overlay) {
	patches, tags := f.Place(o, c.Palette)
	for _, patch := range patches {
		c.Rect(patch.Rectangle, patch.Colour)
	}
	for _, tag := range tags {
		box, cleared := f.TagBox(c, tag)
		c.Rect(cleared, c.Background)
		PaintTag(c, tag.Text, box)
	}
}
