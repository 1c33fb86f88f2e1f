//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
)

// writeGCSpy writes about size bytes of what a GCSpy server sends, since no real one is to be had: one space of 4,096
// tiles, of which one in twenty changes between snapshots.
func writeGCSpy(w io.Writer, size int) error {
	const tiles, tileBytes = 4096, 4096
	const streamData, event, shortType, percentStyle = 7, 8, 1, 3
	number := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	frame := func(fields ...[]byte) []byte {
		payload := slices.Concat(fields...)
		return append(number(len(payload)), payload...)
	}
	command := func(fields ...[]byte) []byte {
		return frame(number(666666), slices.Concat(fields...), []byte{0}, number(-666))
	}
	stream := slices.Concat([]byte{0, shortType}, []byte("Used\x00"), number(0), number(tileBytes), number(0), number(0),
		[]byte("Used: \x00 bytes\x00"), []byte{percentStyle, 0, 0, 255, 0, 0, 0})
	data := slices.Concat(
		frame([]byte("GCspy666\x00"), number(1), []byte("Generated\x00")),
		frame([]byte("\x00\x01Generated\x00\x00\x02Before collection\x00After collection\x00")),
		frame([]byte("\x00\x00Heap\x00Driver\x00Block \x004K\x00"), number(tiles),
			[]byte("Unused\x00\x01\x00\x01"), stream, bytes.Repeat([]byte("block\x00"), tiles)))
	random, used := rand.New(rand.NewPCG(1, 2)), make([]byte, 2*tiles)
	for written, snapshot := 0, 0; written < size; written, snapshot = written+len(data), snapshot+1 {
		if _, err := w.Write(data); err != nil {
			return err
		}
		for range tiles / 20 {
			binary.BigEndian.PutUint16(used[2*random.IntN(tiles):], uint16(random.IntN(tileBytes)))
		}
		data = slices.Concat(
			command([]byte{streamData, 0, 0}, number(tiles), used),
			command([]byte{event, byte(snapshot % 2)}, number(10), number(1)))
	}
	return nil
}
