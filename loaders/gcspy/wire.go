package gcspy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// The commands.
const (
	endOfCommands = iota
	requestPause
	paused
	resume
	step
	requestShutdown
	shutDown
	streamData
	event
	control
	eventFilters
	eventCounts
	summary
	spaceInformation
	spaceRedefined
)

const (
	greeting    = "GCspy666\x00\x00\x00\x00\x01" // the magic and a check of byte order
	startMarker = "\x00\x0a\x2c\x2a"
	endMarker   = "\xff\xff\xfd\x66"
	lengthSize  = 4

	// maxMessage is 16 times the limit of GCSpy's own client.
	maxMessage = 64 << 20
)

func isWire(sample []byte) bool {
	return len(sample) > lengthSize && bytes.HasPrefix(sample[lengthSize:], []byte(greeting))
}

// messageLength reads the length that leads a frame, a blob or a block.
func messageLength(data []byte) (int, error) {
	length := binary.BigEndian.Uint32(data)
	if length > maxMessage {
		return 0, fmt.Errorf("a message claims to be %d bytes long, which is over the limit of %d MiB", length, maxMessage>>20)
	}
	return int(length), nil
}

// commandsOf returns the commands in a frame, which go on up to endOfCommands.
func commandsOf(frame []byte) (*fields, bool) {
	frame, started := bytes.CutPrefix(frame, []byte(startMarker))
	frame, ended := bytes.CutSuffix(frame, []byte(endMarker))
	return fieldsOf(frame), started && ended
}

// wire reads the bytes that a server sends.
type wire struct {
	run             *run
	greeted, closed bool
}

func (w *wire) unfinished() bool { return false }

func (w *wire) next(data []byte, _ bool, report func(error)) (int, error) {
	if w.closed {
		return 0, errors.New("there is more after the server's shutdown")
	}
	if len(data) < lengthSize {
		return 0, nil
	}
	length, err := messageLength(data)
	if err != nil || len(data) < lengthSize+length {
		return 0, err
	}
	switch frame := data[lengthSize : lengthSize+length]; {
	case length == 0:
		err = errors.New("a frame is empty")
	case !w.greeted:
		w.greeted = true
		w.run.name = fieldsOf(bytes.TrimPrefix(frame, []byte(greeting))).text()
	case !w.run.described():
		err = w.run.describe(frame)
	default:
		if err := w.commands(frame); err != nil {
			report(err)
		}
	}
	return lengthSize + length, err
}

func (w *wire) commands(frame []byte) error {
	f, marked := commandsOf(frame)
	if !marked {
		return errors.New("a frame without its markers is skipped")
	}
	for code := f.Int8(); code != endOfCommands; code = f.Int8() {
		if err := w.command(code, f); err != nil {
			return err
		}
		if f.Short {
			return errDamaged
		}
	}
	return nil
}

func (w *wire) command(code int, f *fields) error {
	r := w.run
	switch code {
	case paused:
	case shutDown:
		w.closed = true
	case event:
		return r.event(f)
	case spaceRedefined:
		return r.redefine(f)
	case eventCounts:
		r.counts = f.array(4).values(r.counts)
	case streamData, summary:
		s, slot, err := r.stream(f.Int8(), f.Int8())
		if err != nil {
			return err
		}
		set := r.setValues
		if code == summary {
			set, slot.width = r.setSummary, 4
		}
		data := f.array(slot.width)
		if !f.Short {
			set(s, slot.index, data)
		}
	case control, spaceInformation:
		s, err := r.space(f.Int8())
		if err != nil {
			return err
		}
		if code == spaceInformation {
			s.writer.Note(f.text())
			return nil
		}
		flags := f.array(1)
		if !f.Short {
			s.setControl(flags.data)
		}
	default:
		return fmt.Errorf("unknown command %d: the rest of its frame is skipped", code)
	}
	return nil
}
