package widgets

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"fermata/model"
)

// Lengths in characters.
const (
	maxMenuLabel   = 60
	maxButtonLabel = 16
)

// Printable makes text from a trace fit for one of Fyne's own widgets.
func Printable(text string) string {
	if runes := []rune(model.Printable(text)); len(runes) > maxMenuLabel {
		return string(runes[:maxMenuLabel/2]) + "…" + string(runes[len(runes)-maxMenuLabel/2:])
	}
	return model.Printable(text)
}

// Short is Printable for a button.
func Short(text string) string {
	if runes := []rune(Printable(text)); len(runes) > maxButtonLabel {
		return string(runes[:maxButtonLabel-1]) + "…"
	}
	return Printable(text)
}

// Sentence turns an error into something to show by itself.
func Sentence(err error) string {
	if word, _, _ := strings.Cut(err.Error(), " "); strings.ContainsAny(word, "./:") {
		return err.Error()
	}
	return model.Capitalised(err.Error())
}

// Wrapped is a label for text of any length.
func Wrapped(text string) *widget.Label {
	label := widget.NewLabel(text)
	label.Wrapping = fyne.TextWrapWord
	return label
}
