package ui

import (
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"os"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"fermata/assets"
	"fermata/internal/testkit/corpus"
	"fermata/ui/widgets"
)

// chooseOption picks an option in whichever list has it.
func (u *user) chooseOption(option string) {
	u.t.Helper()
	lists := showing[*widgets.Select](u)
	i := slices.IndexFunc(lists, func(list *widgets.Select) bool { return slices.Contains(list.Options, option) })
	wantAtLeast(u, i, 0, "a list offers "+option)
	lists[i].SetSelected(option)
	u.settle()
}

func isDark(picture image.Image) bool {
	red, _, _, _ := picture.At(1, 1).RGBA()
	return red < 0x4000
}

func (u *user) preview() (found image.Image) {
	u.visit(func(object fyne.CanvasObject) {
		if shown, is := object.(*canvas.Image); is && shown.Resource == nil && shown.MinSize().Width == previewWidth {
			found = shown.Image
		}
	})
	wantSome(u, found, "there is a preview")
	return found
}

func TestExportHasTheChosenSizeScaleAndTheme(t *testing.T) {
	u := opening(t, assets.Demos()[0].File)
	u.askExport()
	u.settle()
	wantEqual(u, isDark(u.preview()), false, "the preview starts in the window's theme")
	for _, option := range []string{"Slide, 1280 × 720", "2×", "Dark"} {
		u.chooseOption(option)
	}
	u.wantShown("2560 × 1440 pixels", "the form gives the size")
	wantEqual(u, isDark(u.preview()), true, "the preview follows the theme")
	u.enter(u.path("slide.png"))
	written, err := png.Decode(bytes.NewReader(corpus.Read(t, u.path("slide.png"))))
	u.must(err)
	wantEqual(u, written.Bounds().Max, image.Pt(2560, 1440), "the size")
	wantEqual(u, isDark(written), true, "the theme")
	wantEqual(u, u.env.Palette.Name, "light", "the window keeps its theme")
}

func TestExportRefusesASizeThatIsNoNumber(t *testing.T) {
	u := opening(t, assets.Demos()[0].File)
	u.askExport()
	u.settle()
	for _, entry := range showing[*widgets.Entry](u) {
		if entry.PlaceHolder == "to fit" {
			entry.SetText("tall")
		}
	}
	u.enter(u.path("none.png"))
	u.wantShown("must be whole numbers", "the form says why")
	_, err := os.Stat(u.path("none.png"))
	wantEqual(u, os.IsNotExist(err), true, "nothing is written")
}

func TestOpenCanListTracesOnly(t *testing.T) {
	u := opening(t, assets.Demos()[0].File)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(u.plainJava())
	u.must(err)
	u.must(packer.Close())
	files := map[string][]byte{"gc.log.3": u.plainJava(), "gc.log.4.gz": packed.Bytes(), "app.log": []byte("started\n")}
	for name, data := range files {
		u.must(os.WriteFile(u.path(name), data, 0o600))
	}
	listed := func() (names []string) {
		lists := showing[*widgets.TableView](u)
		table, _ := lists[len(lists)-1].Selection()
		for row := range table.Len {
			names = append(names, table.Cell(row, 0).Text)
		}
		return names
	}
	u.askOpen("Open", false)
	u.settle()
	wantMember(u, listed(), "app.log", "every file is listed at first")
	u.tick("Show traces only")
	u.settle()
	wantMember(u, listed(), "gc.log.3", "a rotated part")
	wantMember(u, listed(), "gc.log.4.gz", "a compressed part")
	wantNoMember(u, listed(), "app.log", "another log is left out")
}
