package jfr

import (
	"io"
	"regexp"

	"fermata/loaders/decode"
	"fermata/loaders/jfr/wire"
)

// chunkName is the time at which the JVM began a chunk. JDK 8 and 11 write to a .part file, and fill the .jfr later.
var chunkName = regexp.MustCompile(`^\d{4}(_\d\d){5}(_\d+)?\.(jfr|part)$`)

// chunkState reads the header of a chunk that the JVM may be rewriting, until two readings agree.
func chunkState(file io.ReaderAt) (decode.ChunkState, bool) {
	const attempts = 100
	var before, now [wire.HeaderSize]byte
	for range attempts {
		before = now
		if n, _ := file.ReadAt(now[:], 0); n < len(now) {
			break
		}
		header, err := wire.ParseHeader(now[:])
		if now == before && !header.Rewriting() {
			state := decode.ChunkState{Header: now[:], Start: header.Start, Size: header.Size}
			return state, err == nil && header.MetadataAt > 0
		}
	}
	return decode.ChunkState{}, false
}
