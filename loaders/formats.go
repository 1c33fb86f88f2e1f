package loaders

import (
	"fermata/loaders/decode"
)

// formats lists what Fermata opens. Binary formats are tried before text formats.
func formats() []decode.Format {
	return []decode.Format{}
}
