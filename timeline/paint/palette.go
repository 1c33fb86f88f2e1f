package paint

import (
	"fmt"
	"image/color"
	"math"

	"fermata/model"
)

// Palette gives colours to the parts of a picture and to tones.
type Palette struct {
	Name       string
	Dark       bool
	Background color.NRGBA
	Panel      color.NRGBA // lanes, toolbars and boxes
	Grid       color.NRGBA
	Border     color.NRGBA
	Ink        color.NRGBA
	Faint      color.NRGBA // secondary text
	Accent     color.NRGBA // the selection, links
	tones      [model.Tones]color.NRGBA
}

// Tone returns a tone's colour.
func (p *Palette) Tone(tone model.Tone) color.NRGBA { return p.tones[int(tone)%model.Tones] }

// Wash returns the opaque colour of c laid thinly over the background; strength runs from 0 to 1.
func (p *Palette) Wash(c color.NRGBA, strength float64) color.NRGBA {
	return Mix(p.Background, c, strength)
}

// Mix goes from a, at 0, to b, at 1.
func Mix(a, b color.NRGBA, part float64) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*part + 0.5) }
	return color.NRGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 0xff}
}

// Translucent returns c with the given opacity.
func Translucent(c color.NRGBA, alpha uint8) color.NRGBA { return color.NRGBA{c.R, c.G, c.B, alpha} }

// InkOn returns a colour for text that can be read on the given fill.
func InkOn(fill color.NRGBA) color.NRGBA {
	if 299*int(fill.R)+587*int(fill.G)+114*int(fill.B) > 122_000 {
		return rgb(0x0d1117)
	}
	return rgb(0xffffff)
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// toneColours is {dark, light, black and white}. Tones that meet in one track differ in lightness as well as in hue,
// which keeps them apart for colour-blind eyes. In dark and in light, a test keeps any two tones apart.
func toneColours() [model.Tones][3]uint32 {
	colours := [model.Tones][3]uint32{
		model.ToneMuted:      {0x5e6370, 0xa3abba, 0xb8b8b8},
		model.ToneRunning:    {0x35b394, 0x14997f, 0x2a2a2a},
		model.ToneRunnable:   {0xdfe078, 0xcac12d, 0x909090},
		model.ToneBlocked:    {0xb85a78, 0xb8456d, 0x666666},
		model.ToneGC:         {0xf58a3c, 0xee7b1e, 0x8c8c8c},
		model.ToneGCWait:     {0x8a5f41, 0xf8cda2, 0xcfcfcf},
		model.ToneYoung:      {0x4fa3f0, 0x2a82d2, 0x8c8c8c},
		model.ToneMixed:      {0xc9a6ff, 0x5b2fa8, 0x555555},
		model.ToneRemark:     {0xf0c53c, 0xdda400, 0xbdbdbd},
		model.ToneFull:       {0xf0504f, 0xcf2a2a, 0x000000},
		model.ToneConcurrent: {0x26cac5, 0x19aaac, 0x707070},
		model.ToneSafepoint:  {0xdd8fc4, 0xb5579a, 0x404040},
		model.ToneOld:        {0x46699c, 0x687996, 0x707070},
		model.ToneHumongous:  {0xb483d0, 0xd98fca, 0x303030},
		model.ToneSurvivor:   {0xeab374, 0xffc755, 0xa0a0a0},
		model.ToneEden:       {0x80ca9c, 0xa6dcb9, 0xd4d4d4},
		model.ToneLive:       {0x94c0ff, 0x1656c0, 0x000000},
		model.ToneSpan:       {0x8191f7, 0x6470e0, 0x606060},
		model.ToneMarker:     {0xb8aac8, 0x8b48ba, 0x000000},
		model.ToneFailure:    {0xff2f8b, 0xff1f7a, 0x000000},
		model.ToneOthers:     {0x85858a, 0x7a797a, 0xa8a8a8},
	}
	// Those that look like running and GC come last.
	categories := [model.Categories][3]uint32{
		{0x8488b4, 0x8492e2, 0x404040}, {0xbebe71, 0xbcaa6d, 0x989898}, {0xe87d96, 0xcd656c, 0xd8d8d8},
		{0x7fd3ee, 0x66c2e6, 0x585858}, {0xf678ff, 0xb06ce1, 0x202020}, {0xb98463, 0x96623d, 0xc4c4c4},
		{0x8dc764, 0x6ba83a, 0x303030}, {0xebb6e7, 0xf8afd5, 0x888888}, {0x3888b9, 0x30497e, 0xe4e4e4},
		{0xffa485, 0xffa75c, 0xb0b0b0}, {0x4aa6a8, 0x16bd9a, 0x707070}, {0xb1bfc9, 0x6c93a2, 0x4c4c4c},
	}
	copy(colours[model.Category(0):], categories[:])
	spares := [model.Spares][3]uint32{
		{0xc99c96, 0xf45f47, 0x282828}, {0x319f21, 0x277e1a, 0x757575}, {0x81a0b8, 0x8d74a0, 0xc2c2c2},
		{0x9f2151, 0x7e1a40, 0x5f5f5f}, {0xb1ea8a, 0x9edd5f, 0xacacac}, {0x006d8d, 0x165b7e, 0x494949},
		{0xe45abd, 0xee56cc, 0x969696}, {0x909f21, 0x717e1a, 0x333333}, {0x89e7e7, 0x5fdddd, 0x808080},
		{0x90219f, 0x731473, 0xcdcdcd}, {0xffd899, 0xccd08d, 0x6a6a6a}, {0x1a9862, 0x1b7b55, 0xb7b7b7},
		{0x8a69e0, 0xc694ff, 0x545454}, {0xa84500, 0x7e401a, 0xa1a1a1}, {0x7ef0b0, 0x5ddc7f, 0x3e3e3e},
		{0x31219f, 0x271a7e, 0x8b8b8b},
		// Each of these is as far from all before it as a colour can be.
		{0x556600, 0x334422, 0x282828}, {0x006655, 0x004444, 0x636363}, {0x997700, 0xccccff, 0x9e9e9e},
		{0xffcccc, 0xff9999, 0x313131}, {0x889977, 0x665500, 0x6c6c6c}, {0xddddff, 0x775566, 0xa7a7a7},
		{0x006622, 0xaa8877, 0x3a3a3a}, {0x1155cc, 0x889977, 0x757575}, {0xaa1122, 0x007788, 0xb0b0b0},
		{0xcc9900, 0xaa7700, 0x434343}, {0x886688, 0x556644, 0x7e7e7e}, {0xcc0099, 0x991122, 0xb9b9b9},
		{0x557755, 0xaa0077, 0x4c4c4c}, {0xccddbb, 0x00aaff, 0x878787}, {0xcc6600, 0x553333, 0xc2c2c2},
		{0x774466, 0xbb8899, 0x555555}, {0x11bb66, 0xff77aa, 0x909090}, {0x008899, 0xcc5500, 0xcbcbcb},
		{0x775500, 0x00eebb, 0x5e5e5e}, {0x008877, 0xaaddee, 0x999999}, {0x0077ee, 0xccaa99, 0x2c2c2c},
		{0x885555, 0x88bb88, 0x676767}, {0xdd0055, 0x999900, 0xa2a2a2}, {0x00ffdd, 0x443355, 0x353535},
		{0xeeaabb, 0x005500, 0x707070}, {0xbbaa88, 0x339955, 0xababab}, {0xaacc00, 0x88bbbb, 0x3e3e3e},
		{0x22dd66, 0x998855, 0x797979}, {0xaa8899, 0x553300, 0xb4b4b4}, {0x00bbee, 0x995555, 0x474747},
		{0xbb44cc, 0x11bb55, 0x828282}, {0x777744, 0x665588, 0xbdbdbd}, {0xbb7777, 0x0099cc, 0x505050},
		{0xddbbaa, 0x005533, 0x8b8b8b}, {0xbbeeff, 0xeebbbb, 0xc6c6c6}, {0x668822, 0xbbaadd, 0x595959},
		{0xaabb99, 0xff77ff, 0x949494}, {0x665588, 0x0066aa, 0xcfcfcf}, {0x7744cc, 0x668877, 0x626262},
		{0x33ddbb, 0xeebbff, 0x9d9d9d}, {0xaa9955, 0x99bbee, 0x303030}, {0xcc3322, 0x446600, 0x6b6b6b},
		{0x88bbbb, 0xee0099, 0xa6a6a6}, {0xff7755, 0x99bb33, 0x393939}, {0xbb5555, 0x663355, 0x747474},
		{0x77aa66, 0xbb0044, 0xafafaf}, {0x669988, 0xdd8866, 0x424242}, {0x337700, 0xbb11aa, 0x7d7d7d},
	}
	copy(colours[model.Spare(0):], spares[:])
	return colours
}

// MostAlike returns the free tone, of the categories and the distinct spares, whose hue is nearest to that of another.
func MostAlike(wanted model.Tone, isFree func(model.Tone) bool) (alike model.Tone, found bool) {
	colours, least := toneColours(), math.Inf(1)
	for tone := model.Category(0); tone < model.Spare(model.DistinctSpares); tone++ {
		distance := 0.0
		for theme := range 2 {
			a, b := rgb(colours[wanted][theme]), rgb(colours[tone][theme])
			red, green, blue := float64(a.R)-float64(b.R), float64(a.G)-float64(b.G), float64(a.B)-float64(b.B)
			distance += math.Hypot(red-green, (red+green)/2-blue) + math.Abs(red+green+blue)/12
		}
		if isFree(tone) && distance < least {
			alike, least, found = tone, distance, true
		}
	}
	return alike, found
}

func newPalette(name string, column int, background, panel, grid, border, text, faint, accent uint32) *Palette {
	p := &Palette{
		Name: name, Dark: column == 0, Background: rgb(background), Panel: rgb(panel), Grid: rgb(grid),
		Border: rgb(border), Ink: rgb(text), Faint: rgb(faint), Accent: rgb(accent),
	}
	for tone, colours := range toneColours() {
		p.tones[tone] = rgb(colours[column])
	}
	return p
}

// Dark is the palette for a dark window.
func Dark() *Palette {
	return newPalette("dark", 0, 0x15171c, 0x1e212a, 0x262a34, 0x363b48, 0xe4e7ee, 0x949cad, 0x6cb0ff)
}

// Light is the palette for a light window, and for pictures unless another is asked for.
func Light() *Palette {
	return newPalette("light", 1, 0xffffff, 0xf1f3f7, 0xe8ebf0, 0xd0d5de, 0x1b2130, 0x5f6a7d, 0x1a6fe0)
}

// Mono is black and white, for print.
func Mono() *Palette {
	return newPalette("mono", 2, 0xffffff, 0xf3f3f3, 0xe6e6e6, 0xc8c8c8, 0x000000, 0x585858, 0x303030)
}

// PaletteNamed returns the palette of a theme. Away from a window, "system" is light.
func PaletteNamed(theme string) (*Palette, error) {
	switch theme {
	case "dark":
		return Dark(), nil
	case "light", "system":
		return Light(), nil
	case "mono", "bw":
		return Mono(), nil
	}
	return nil, fmt.Errorf("unknown theme %q: use system, light, dark or mono", theme)
}
