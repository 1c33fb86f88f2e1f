package ui

import (
	"image"
	"testing"

	"fyne.io/fyne/v2"

	"fermata/model"
	"fermata/ui/widgets"
)

func TestEventsWithoutAPartnerGiveANotice(t *testing.T) {
	u := opening(t, haskell)
	u.wantShown("nothing skipped", "before pairing")
	u.askPair()
	types := []string{"CREATE_THREAD", "RUN_THREAD"}
	u.visit(func(object fyne.CanvasObject) {
		if list, is := object.(*widgets.Select); is {
			list.SetSelected(types[0])
			types = types[1:]
		}
	})
	u.tap("Apply")
	wantEqual(u, u.tabs.current, model.TabSpans, "the new spans are listed")
	u.wantNotShown("nothing skipped", "after pairing")
	u.tap("1 notice")
	u.wantShown("have no partner", "the notices")
}

func TestTheDeriveFormOffersWhatTheTracksDraw(t *testing.T) {
	u := opening(t, java)
	u.askDerive("")
	u.settle()
	u.wantShown("Stops: stops", "the stream of the pause chart")
	u.wantNotShown("Phases", "a track from which nothing can be derived")
}

func TestATipGoesWhenTheTabsCoverItsPlace(t *testing.T) {
	u := opening(t, java)
	u.plot.MouseMoved(mouse(u.on("heap", model.Second).Sub(image.Pt(0, 4)), 0))
	u.settle()
	wantAbove(u, len(u.env.Tips.Lines()), 0, "the lines of the tip")
	u.press("e")
	wantEqual(u, len(u.env.Tips.Lines()), 0, "the lines of the tip")
}
