package decode

import "strings"

// maxName is in bytes.
const maxName = 1024

// Name shortens an absurd name. The input gives it once, but an output may repeat it for every event.
func Name(text string) string {
	if len(text) <= maxName {
		return text
	}
	return strings.ToValidUTF8(text[:maxName], "") + "…"
}
