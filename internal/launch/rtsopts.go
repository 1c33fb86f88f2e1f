package launch

import (
	"bytes"
	"encoding/binary"
)

// rtsopts is what a program was linked with, by the runtime's own numbers.
type rtsopts int

const (
	rtsoptsUnknown   rtsopts = -1
	rtsoptsNone      rtsopts = 0 // options on the command line are an error, and GHCRTS gets a warning
	rtsoptsIgnore    rtsopts = 1 // those on the command line go to the program itself
	rtsoptsIgnoreAll rtsopts = 2 // so they do here, and GHCRTS is ignored
	rtsoptsSome      rtsopts = 3
	rtsoptsAll       rtsopts = 4
)

// findRTSOpts notes each place in a part of a program, by its offset, that looks like GHC's generated main function.
//
// No text or symbol says what -rtsopts was: main stores the number at the start of its RtsConfig, and then a flag in
// the next field. These are the two stores on x86-64, from a C compiler without and with optimisation.
func findRTSOpts(found map[int64]rtsopts, part []byte, offset int64) {
	const numberSize = 4
	for _, stores := range [][2]string{
		{"\xc7\x45\x80", "\x48\xc7\x45\x88\x01\x00\x00\x00\x48\xc7\x45\xa0"},
		{"\xc7\x44\x24\x70", "\x48\xc7\x44\x24\x78\x01\x00\x00\x00"},
	} {
		first, second := []byte(stores[0]), []byte(stores[1])
		_, rest, more := bytes.Cut(part, first)
		for ; more && len(rest) > numberSize; _, rest, more = bytes.Cut(rest, first) {
			number := binary.LittleEndian.Uint32(rest)
			if number <= uint32(rtsoptsAll) && bytes.HasPrefix(rest[numberSize:], second) {
				found[offset+int64(len(part)-len(rest))] = rtsopts(number)
			}
		}
	}
}

// onlyRTSOpts trusts a finding only if it is the only one.
func onlyRTSOpts(found map[int64]rtsopts) rtsopts {
	for _, options := range found {
		if len(found) == 1 {
			return options
		}
	}
	return rtsoptsUnknown
}
