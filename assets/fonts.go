// Package assets holds the files that are built into the program.
package assets

import _ "embed"

// The chart fonts, Noto Sans under the SIL Open Font License. They are embedded so that pictures are repeatable.
var (
	//go:embed fonts/NotoSans-Regular.ttf
	RegularFont []byte
	//go:embed fonts/NotoSans-Bold.ttf
	BoldFont []byte
)
