// Package convert writes traces in the formats of other tools. It reads only the model, so every input format
// converts alike, and it holds none of its output in memory.
package convert

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"fermata/internal/outfile"
	"fermata/model"
	"fermata/timeline/scenes"
)

// An encoder writes what lies in a range of the parts' common axis.
type encoder func(ctx context.Context, w io.Writer, parts []scenes.Part, r model.Range) error

func (c ProfileChoice) encoderFor(path string) (encoder, error) {
	suffix := strings.ToLower(filepath.Ext(path))
	if suffix != ".pprof" && c != (ProfileChoice{}) {
		return nil, fmt.Errorf("a profile, thread or span can be chosen only for a .pprof file, and %s is not one", path)
	}
	switch suffix {
	case ".json":
		return writeChrome, nil
	case ".csv":
		return writePauses, nil
	case ".pprof":
		return c.write, nil
	}
	return nil, fmt.Errorf("cannot tell what to write to %s: "+
		"end its name in .json (Chrome trace), .csv (pauses) or .pprof (a profile)", path)
}

// CheckName refuses a name that Save would refuse, so that a caller can know before it loads anything.
func CheckName(path string) error {
	_, err := ProfileChoice{}.encoderFor(path)
	return err
}

// Save writes a range of the parts' common axis to a file, in the format that its suffix names: .json for a Chrome
// trace, .csv for the pauses, or .pprof for the usual profile. It refuses to replace one of the inputs.
func Save(ctx context.Context, path string, inputs outfile.Inputs, parts []scenes.Part, r model.Range) error {
	return ProfileChoice{}.Save(ctx, path, inputs, parts, r)
}

// Save is the package's Save, with a choice of samples for a .pprof file.
func (c ProfileChoice) Save(
	ctx context.Context, path string, inputs outfile.Inputs, parts []scenes.Part, r model.Range,
) error {
	encode, err := c.encoderFor(path)
	if err != nil {
		return err
	}
	return outfile.Write(path, inputs, func(w io.Writer) error { return encode(ctx, cancellable{ctx, w}, parts, r) })
}

// cancellable stops a long conversion at its next write.
type cancellable struct {
	ctx context.Context
	io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(data)
}
