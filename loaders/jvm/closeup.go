package jvm

import (
	"bytes"
	"sync"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

const maxCloseupLines = 500

// closeupCache keeps the close-ups in view. Snapshots share it.
type closeupCache struct {
	mutex  sync.Mutex
	byText map[stretch]*hotspot.Closeup
}

func (l *logText) closeupOf(index int) (*hotspot.Closeup, error) {
	const mostKept = 256
	cache, key := l.closeups, l.mentions.textAt(index)
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if kept := cache.byText[key]; kept != nil {
		return kept, nil
	}
	text, err := l.events.ReadBetween(key.offset, key.end)
	if err != nil {
		return nil, err
	}
	if cache.byText == nil || len(cache.byText) == mostKept {
		cache.byText = map[stretch]*hotspot.Closeup{}
	}
	cache.byText[key] = scanCloseup(l.view.SpanAt(index), l.view.IdAt(index), text, l.view.Secrets)
	return cache.byText[key], nil
}

func scanCloseup(span model.Range, id int32, text []byte, secrets secret.Policy) *hotspot.Closeup {
	s := scan.Scanner{Everything: true}
	var lines []string
	more := 0
	var tree scan.Outline
	for s.Reset(text, 0); s.Reader.Next(); {
		if len(s.Reader.Text) == 0 {
			continue
		}
		own := s.Line(s.Reader.Text)
		if s.ID != hotspot.NoID && s.ID != id && s.ID != id+1 {
			continue
		}
		for i := range s.Tokens {
			tree.Add(&s.Tokens[i])
		}
		kind := scan.TypeOf(s.Tokens, own)
		if kind == scan.LineForeign || kind == scan.LineRegions || len(lines) == maxCloseupLines {
			more++
		} else {
			lines = append(lines, model.Printable(secrets.Line(string(undecorated(s.Reader.Text)))))
		}
	}
	phases := make([]hotspot.Phase, len(tree.Rows))
	for i, row := range tree.Rows {
		phases[i] = row.Phase
		phases[i].Workers = s.Values[row.First:row.End]
	}
	result := hotspot.NewCloseup(span, phases)
	result.Lines = lines
	result.LargestFreeChunk = largestFreeChunk(text)
	result.LinesLeftOut = more
	return result
}

// largestFreeChunk reads the first report of -XX:PrintFLSStatistics, which counts in words.
func largestFreeChunk(text []byte) float64 {
	const wordSize = 8
	return wordSize * float64(scan.ReadNumber(scan.TrimLeft(scan.Following(text, "Max   Chunk Size:"))).Value)
}

// undecorated drops what every line of a unified pause starts with, which would fill a narrow panel.
func undecorated(line []byte) []byte {
	if _, tail, found := bytes.Cut(line, []byte("] GC(")); found && line[0] == '[' {
		_, message, _ := bytes.Cut(tail, []byte(") "))
		return message
	}
	return line
}
