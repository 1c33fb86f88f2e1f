// Package decode is the contract between the formats and the code that opens sources, and the worker pipeline
// that they share.
package decode

import (
	"bytes"
	"context"
	"io"
	"net"
	"time"

	"fermata/loaders/secret"
	"fermata/model"
)

// Decoder builds a trace from an input that may still be growing: following a file is a load that has not finished.
// One goroutine drives it.
type Decoder interface {
	// Advance reads on, through every whole record among the input's first size bytes. Sizes never shrink and may
	// end anywhere. The call with last set also accounts for the remainder, with a notice if it is cut.
	// Damage is a notice, not an error: errors are for cancellation, failed reads, limits and input with nothing usable.
	// However the input is divided among calls, the final trace is the same.
	Advance(ctx context.Context, size int64, last bool) error
	// Snapshot returns what has been read so far, also after an error; it may be nil if that is nothing. It is called
	// up to ten times a second while loading, and later calls to Advance leave it as it is.
	Snapshot() *model.Trace
}

// SecretKeeper is a Decoder whose format can hold secrets. It withholds them unless it is given another policy, which
// comes before the first Advance.
type SecretKeeper interface{ SetSecrets(secret.Policy) }

// Format is one kind of input.
type Format struct {
	Description string // for the message that lists what Fermata opens
	// Text formats are offered input as UTF-8, and are tried on every part of it until one recognises something.
	Text bool
	// Detect looks at up to a megabyte from the start of the input or, for a text format, from anywhere in it.
	Detect func(sample []byte) bool
	// DetectAlone, if set, accepts what is worth opening when it is named, but would spoil the logs beside it.
	DetectAlone func(sample []byte) bool
	// New starts reading. The input stays open for as long as any snapshot is in use.
	New func(input io.ReaderAt) Decoder
	// Scheme, if set, names the addresses (SCHEME://HOST:PORT) of servers that have to be spoken to. Attach does that,
	// and returns the bytes that a file of the same trace would hold.
	Scheme string
	Attach func(net.Conn) (io.ReadCloser, error)
	// Join, if set, puts the parts of a rotated log in the order of their content, and may leave out copies.
	// The parts are then read as one input, each starting on a new line.
	Join func(parts []*io.SectionReader) ([]Share, error)
	// Separate comes with Join. It divides logs that lie side by side into traces, each a list of their indexes.
	Separate func(logs []Log) ([][]int, error)
	// Ends comes with Join. It reports whether a log holds the start of a process, and its exit.
	Ends func(log *io.SectionReader) (start, exit bool)
	// Closes, if set, reports from the last bytes of a log that its writer may have gone on to the next part, and left
	// this one under its name.
	Closes func(tail []byte) bool
	// Repository, if set, says that a folder of chunks is one trace, which can be followed.
	Repository *Repository
}

// Repository describes the folder in which a writer keeps a trace as a series of chunks, one to a file. They are read
// as one input, in which the header of the last chunk may change from one Advance to the next.
type Repository struct {
	Holds func(name string) bool // reports whether a file is named like a chunk
	// State reads a chunk's header, unless it has nothing to read yet.
	State func(chunk io.ReaderAt) (state ChunkState, ready bool)
}

// ChunkState is a chunk as far as its writer has flushed it.
type ChunkState struct {
	Header []byte
	Start  int64 // puts chunks in order
	Size   int64
}

// Share is what one part adds to a joined log: its first Size bytes.
type Share struct {
	Part int
	Size int64
	Seam Seam // with the share before it
}

// Seam says whether something is missing between two parts, where the decoder would not notice.
type Seam uint8

// The kinds of seam.
const (
	SeamSound Seam = iota
	SeamUnknown
	SeamBroken
	SeamExact // the parts meet at the very byte, which may be inside a line
	SeamCut   // both are cut inside a line, which is lost
)

// Log is a file among others, with what its name and its time say.
type Log struct {
	*io.SectionReader
	Modified time.Time
	Set      string // the same for the parts of a rotated log
	Series   string // the same for sets whose names differ only by a number or a date
	Numbered bool   // that number is short, so it may as well be a replica's as a pid
}

// Bytes reads a whole input that is in memory.
func (f Format) Bytes(ctx context.Context, data []byte) (*model.Trace, error) {
	decoder := f.New(bytes.NewReader(data))
	err := decoder.Advance(ctx, int64(len(data)), true)
	return decoder.Snapshot(), err
}
