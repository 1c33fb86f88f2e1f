package ui

import (
	"strings"

	"fermata/model"
)

// Lengths in characters.
const (
	maxMenuLabel   = 60
	maxButtonLabel = 16
)

// printable makes text from a trace fit for one of Fyne's own widgets.
func printable(text string) string {
	if runes := []rune(model.Printable(text)); len(runes) > maxMenuLabel {
		return string(runes[:maxMenuLabel/2]) + "…" + string(runes[len(runes)-maxMenuLabel/2:])
	}
	return model.Printable(text)
}

// printableLines is for messages, which may quote a trace.
func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = model.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// short is printable for a button.
func short(text string) string {
	if runes := []rune(printable(text)); len(runes) > maxButtonLabel {
		return string(runes[:maxButtonLabel-1]) + "…"
	}
	return printable(text)
}

// sentence turns an error into something to show by itself.
func sentence(err error) string {
	if word, _, _ := strings.Cut(err.Error(), " "); strings.ContainsAny(word, "./:") {
		return err.Error()
	}
	return model.Capitalised(err.Error())
}
