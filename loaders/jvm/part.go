package jvm

import (
	"bytes"
	"io"
	"math"

	"fermata/loaders/decode"
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
)

// part is what the two ends of one file of a rotated set say of its place.
type part struct {
	decode.Share
	file        *io.SectionReader
	first, last scan.Stamp
	starts      bool // it holds the JVM's start
	exits       bool // it holds the JVM's end
	short       bool // it stopped well before the size at which the others were rotated
	beginsWhole bool // it is sure not to begin inside a line
	endsCut     bool // it has no line end at its end
	rotated     bool // its header only repeats the first file's

	// The lines of a concurrent cycle keep its id while others pass it, so the first and the last leave those out.
	firstID, lastID     int32
	lowestID, highestID int32

	created, noted string // the dates of a legacy file's first and last line about rotation

	signature []byte // the line of its first pause
}

func readPart(index int, file *io.SectionReader) (*part, error) {
	p := &part{
		Share: decode.Share{Part: index, Size: file.Size()}, file: file, firstID: hotspot.NoID,
		lastID: hotspot.NoID, lowestID: math.MaxInt32, highestID: hotspot.NoID,
	}
	var s scan.Scanner
	var data []byte
	var err error
	for offset := int64(0); offset < p.Size; offset += scan.PieceSize {
		if p.signature != nil {
			offset = max(offset, p.Size-scan.PieceSize)
		}
		data, err = scan.ReadAt(file, data, offset, min(scan.PieceSize, p.Size-offset))
		if err != nil {
			return nil, err
		}
		for s.Reset(data, offset); s.Reader.Next(); {
			torn := s.Reader.From == 0 && offset > 0
			if len(s.Reader.Text) > 0 && !torn {
				p.noteLine(&s, s.Line(s.Reader.Text))
			}
			if s.Reader.From == 0 && offset == 0 {
				p.beginsWhole = s.BeginsWhole()
			}
		}
		p.endsCut = len(data) > 0 && data[len(data)-1] != '\n' && data[len(data)-1] != '\r'
	}
	return p, nil
}

func (p *part) noteLine(s *scan.Scanner, own bool) {
	text := s.Reader.Text
	p.exits = p.exits || string(text) == "Heap" || scan.Ends(text, "] Heap")
	if !own {
		return
	}
	if date, _, found := bytes.Cut(text, []byte(" GC log file ")); found {
		p.noted = string(date)
		if p.signature == nil && scan.Contains(text, "created") {
			p.created = p.noted
		}
	}
	if s.ID != hotspot.NoID {
		p.lowestID = min(p.lowestID, s.ID)
		p.highestID = max(p.highestID, s.ID)
	}
	if s.ID != hotspot.NoID || s.Decor.Certain {
		p.noteStamp(s.Stamp)
	}
	for i := range s.Tokens {
		t := &s.Tokens[i]
		p.noteStamp(t.Stamp)
		p.rotated = p.rotated || t.Kind == scan.TokenRotation
		p.starts = p.starts || t.Kind == scan.TokenStart && !p.rotated && p.signature == nil
		if t.Kind != scan.TokenHead && t.Kind != scan.TokenEnd {
			continue
		}
		p.exits = false
		if !scan.HasAnyPrefix(t.Word.Name, "Pause Remark", "Pause Cleanup", "O: ") {
			p.lastID = t.ID
			if p.firstID == hotspot.NoID {
				p.firstID = t.ID
			}
		}
		if p.signature == nil && (t.Kind == scan.TokenEnd || t.Traits&scan.IsLegacy != 0) {
			p.signature = bytes.Clone(scan.TrimRight(s.Reader.Data[s.Reader.From:s.Reader.To]))
		}
	}
}

func (p *part) noteStamp(s scan.Stamp) {
	switch {
	case s.Has == 0 || s.Has&scan.MayBeGlued != 0:
		return
	case p.first.Has == 0:
		p.first = s
	case p.first.Has == scan.HasUptime && s.Has == scan.HasUptime|scan.HasWall|scan.HasDate: // some legacy lines have no date
		p.first.Wall = s.Wall - (s.Uptime - p.first.Uptime)
		p.first.Has = s.Has
	}
	p.last = s
}

// repeats reports whether another part holds p's first pause too. One that cannot be read fails, with its error, when
// it is loaded.
func (p *part) repeats(other *part) bool {
	buffer := make([]byte, min(scan.PieceSize, other.file.Size())+int64(len(p.signature)))
	for offset := int64(0); offset < other.file.Size() && p.signature != nil; offset += scan.PieceSize {
		n, _ := other.file.ReadAt(buffer, offset)
		if bytes.Contains(buffer[:n], p.signature) {
			return true
		}
	}
	return false
}
