// Package hp reads the .hp files that GHC's runtime writes under +RTS -h: a header, and then samples, each a list of
// names and sizes. Their clock is the program's own CPU time, without collections.
package hp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"fermata/loaders/decode"
	"fermata/loaders/secret"
	"fermata/model"
	"fermata/model/bands"
)

const (
	longestLine = 4 << 20 // JOB holds the whole command line
	mostBands   = 1 << 20
	latest      = 1e8 // seconds
)

var header = regexp.MustCompile(`(?m)^JOB ".*\n(?:.*\n){0,64}?DATE ".*\s+SAMPLE_UNIT "`)

// Format describes .hp files.
func Format() decode.Format {
	return decode.Format{
		Description: "GHC heap profiles (.hp)",
		Text:        true,
		Detect:      func(sample []byte) bool { return hasHeader(sample[:min(len(sample), 256<<10)]) },
		New:         func(input io.ReaderAt) decode.Decoder { return &decoder{input: input, ids: map[string]int{}} },
	}
}

func hasHeader(text []byte) bool {
	return bytes.Contains(text, []byte("SAMPLE_UNIT")) && header.Match(bytes.TrimPrefix(text, []byte("\ufeff")))
}

type part struct {
	band  int
	bytes uint64
}

type decoder struct {
	input   io.ReaderAt
	secrets secret.Policy
	offset  int64
	line    int64
	notices model.Notices

	job, date string
	inJob     bool // an argument held a line break
	labels    []string
	ids       map[string]int
	censuses  bands.HeapProfileBuilder
	samples   int64
	marks     model.Column[model.Time]
	end       model.Time

	// The sample that is being read. It counts only once it is whole.
	openedOn int64 // its first line, or zero
	at       model.Time
	parts    []part
}

// SetSecrets implements decode.SecretKeeper.
func (d *decoder) SetSecrets(policy secret.Policy) { d.secrets = policy }

// Advance implements decode.Decoder.
func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	lines := bufio.NewScanner(io.NewSectionReader(d.input, d.offset, size-d.offset))
	lines.Buffer(make([]byte, 64<<10), longestLine)
	lines.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		taken, line, err := bufio.ScanLines(data, atEnd && last)
		d.offset += int64(taken)
		return taken, line, err
	})
	for lines.Scan() {
		d.line++
		d.read(bytes.TrimSpace(lines.Bytes()))
		if len(d.labels) > mostBands {
			return fmt.Errorf("line %d: the profile has more than %s", d.line, model.Counted(mostBands, "band"))
		}
		if d.line%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		d.complain(d.line+1, "this line is longer than 4 MiB, so the file is read no further")
		d.offset = size
	} else if lines.Err() != nil {
		return lines.Err()
	}
	if last {
		d.dropSample("the file ends inside this sample, which is left out")
	}
	return nil
}

func (d *decoder) complain(line int64, message string) {
	d.notices.Add(model.Notice{Line: line, Message: message})
}

func (d *decoder) dropSample(why string) {
	if d.openedOn > 0 {
		d.complain(d.openedOn, why)
	}
	d.openedOn, d.parts = 0, d.parts[:0]
}

func (d *decoder) read(line []byte) {
	if d.line == 1 {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	word, rest, _ := bytes.Cut(line, []byte(" "))
	switch string(word) {
	case "":
	case "JOB":
		if d.job != "" {
			d.complain(d.line, "another profile starts here, and its samples are mixed with the first one's")
			return
		}
		d.job, d.inJob = string(rest), true
	case "DATE":
		d.date, d.inJob = unquoted(string(rest)), false
	case "SAMPLE_UNIT", "VALUE_UNIT":
		if unit := unquoted(string(rest)); unit != "seconds" && unit != "bytes" {
			d.complain(d.line, "this unit is unknown: times are read as seconds, and sizes as bytes")
		}
	case "BEGIN_SAMPLE":
		d.dropSample("this sample has no end, and is left out")
		at, valid := d.readTime(rest)
		if valid {
			d.openedOn, d.at = d.line, at
		}
	case "END_SAMPLE":
		d.endSample()
	case "MARK":
		at, valid := d.readTime(rest)
		if valid && (d.marks.Len() == 0 || at >= d.marks.Last()) {
			d.marks.Append(at)
		}
	default:
		d.readBand(line)
	}
}

func unquoted(text string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(text, `"`), `"`), `""`, `"`)
}

// readTime also takes the decimal comma that some versions write in some locales.
func (d *decoder) readTime(text []byte) (at model.Time, valid bool) {
	seconds, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(string(text)), ",", ".", 1), 64)
	if err != nil || !(seconds >= 0 && seconds <= latest) {
		d.complain(d.line, "this time cannot be read, so what it belongs to is left out")
		return 0, false
	}
	at = model.Time(seconds*float64(model.Second) + 0.5)
	d.end = max(d.end, at)
	return at, true
}

func (d *decoder) endSample() {
	if d.openedOn == 0 {
		d.complain(d.line, "the sample that ends here has no start, and is left out")
		return
	}
	d.censuses.BeginCensus(d.at)
	for _, part := range d.parts {
		d.censuses.Add(part.band, part.bytes)
	}
	if len(d.parts) > 0 {
		d.samples++
	}
	d.openedOn, d.parts = 0, d.parts[:0]
}

func (d *decoder) readBand(line []byte) {
	if d.inJob && len(d.job) < longestLine/16 {
		d.job += " " + string(line)
		return
	}
	if d.openedOn == 0 {
		d.notices.Add(model.Notice{Line: d.line, Message: "this line is in no sample", Harmless: true})
		return
	}
	gap := len(line) - 1
	for gap >= 0 && line[gap] != '\t' && line[gap] != ' ' {
		gap--
	}
	size, err := strconv.ParseUint(string(line[gap+1:]), 10, 64)
	if err != nil {
		d.complain(d.line, "this line has no size, so its sample may show too little")
		return
	}
	label := bytes.TrimSpace(line[:gap+1])
	band, known := d.ids[string(label)]
	if !known {
		band = len(d.labels)
		d.labels = append(d.labels, string(label))
		d.ids[d.labels[band]] = band
	}
	d.parts = append(d.parts, part{band, size})
}
