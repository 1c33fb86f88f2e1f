package picture

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fermata/internal/outfile"
	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/figure"
	"fermata/timeline/paint"
)

const (
	maxFrames    = 120
	maxGIFPixels = 3840 * 2160
	// maxFilmPixels bounds memory, since every frame is held until the file is written. Large pictures get fewer.
	maxFilmPixels = 256 << 20

	// In hundredths of a second.
	filmLength, longestFrame, closingFrame = 1200, 50, 150
)

// IsGIF reports whether a file's name asks for an animation.
func IsGIF(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gif") }

// Film is a view that follows the cursor, played through the heap map's snapshots in the subject's range.
type Film struct {
	View    figure.View
	Subject figure.Subject
	Caption string
}

// SaveGIF writes a film that loops. It refuses to replace one of the inputs.
func SaveGIF(ctx context.Context, path string, inputs outfile.Inputs, film Film, page Page) error {
	if page.Size.Y == 0 {
		page.Size.Y = max(page.Size.X/2, minSide)
	}
	if err := page.Check(); err != nil {
		return err
	}
	pixels := page.Size.X * page.Size.Y
	if pixels > maxGIFPixels {
		return fmt.Errorf("a GIF of %d×%d is over the limit of as many pixels as 3840×2160", page.Size.X, page.Size.Y)
	}
	if _, err := film.View.Build(ctx, film.Subject); err != nil {
		return err
	}
	instants := film.instants(min(maxFrames, maxFilmPixels/pixels))
	if len(instants) == 0 {
		return errors.New("no snapshot of the heap lies in this range: choose a wider one")
	}
	canvas := &paint.Canvas{Palette: page.Palette, Scale: page.Scale}
	painted := canvas.OnNewImage(page.Size)
	animation := &gif.GIF{Config: image.Config{Width: page.Size.X, Height: page.Size.Y}}
	shown := make([]byte, len(painted.Pix))
	for i, at := range instants {
		film.Subject.At = at
		frame, err := film.View.Build(ctx, film.Subject)
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return err
		}
		Figure(frame, film.Caption).paint(canvas, page.Size)
		canvas.Rect(image.Rect(0, page.Size.Y-canvas.Px(3), page.Size.X*(i+1)/len(instants), page.Size.Y), canvas.Accent)
		animation.Image = append(animation.Image, changedPixels(painted, shown))
		animation.Delay = append(animation.Delay, min(filmLength/len(instants), longestFrame))
		animation.Disposal = append(animation.Disposal, gif.DisposalNone)
		copy(shown, painted.Pix)
	}
	animation.Delay[len(instants)-1] = closingFrame
	return outfile.Write(path, inputs, func(w io.Writer) error { return gif.EncodeAll(w, animation) })
}

// instants are those of every snapshot in the range or, if they are too many, spread evenly over their time.
func (f Film) instants(limit int) []model.Time {
	heap := heapmap.Of(f.Subject.Trace)
	if heap.Len() == 0 {
		return nil
	}
	i, j := heap.Within(f.Subject.Range)
	instants := make([]model.Time, min(j-i, limit))
	for frame := range instants {
		if j-i <= limit {
			instants[frame] = heap.Time(i + frame)
		} else {
			left := float64(limit-1-frame) / float64(limit-1)
			instants[frame] = max(heap.Time(j-1)-model.Time(left*float64(heap.Time(j-1)-heap.Time(i))), heap.Time(i))
		}
	}
	return instants
}

// changedPixels returns a frame that is transparent wherever a picture is as it was shown before.
func changedPixels(picture *image.RGBA, shown []byte) *image.Paletted {
	type stretch struct {
		from, to int // in pixels
		colour   uint32
	}
	var stretches []stretch
	var bounds image.Rectangle
	counts, width := map[uint32]int{}, picture.Rect.Dx()
	for y := range picture.Rect.Dy() {
		row, old := picture.Pix[4*y*width:4*(y+1)*width], shown[4*y*width:]
		pixel := func(row []byte, x int) uint32 { return binary.LittleEndian.Uint32(row[4*x:]) }
		for x := 0; x < width; {
			from, colour := x, pixel(row, x)
			x++
			if colour == pixel(old, from) {
				continue
			}
			for x < width && pixel(row, x) == colour {
				x++
			}
			stretches = append(stretches, stretch{y*width + from, y*width + x, colour})
			bounds = bounds.Union(image.Rect(from, y, x, y+1))
			counts[colour] += x - from
		}
	}
	palette, indexes := commonest(counts)
	if bounds.Empty() {
		bounds = image.Rect(0, 0, 1, 1)
	}
	frame := image.NewPaletted(bounds, palette)
	for _, s := range stretches {
		at := frame.PixOffset(s.from%width, s.from/width)
		index := indexes[s.colour]
		for i := range s.to - s.from {
			frame.Pix[at+i] = index
		}
	}
	return frame
}

// commonest makes a palette of transparency and the 255 commonest colours. The rest, which are the edges of
// letters, get the nearest.
func commonest(counts map[uint32]int) (color.Palette, map[uint32]uint8) {
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	palette := color.Palette{color.RGBA{}}
	indexes := make(map[uint32]uint8, len(ranked))
	for _, packed := range ranked {
		colour := color.RGBA{uint8(packed), uint8(packed >> 8), uint8(packed >> 16), 0xff}
		if len(palette) < 256 {
			indexes[packed] = uint8(len(palette))
			palette = append(palette, colour)
		} else {
			indexes[packed] = uint8(1 + palette[1:].Index(colour))
		}
	}
	return palette, indexes
}
