package eventlog

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// blockSize is where a Writer ends a block: below the size of the runtime's own buffers, whatever comes last.
const blockSize = 1 << 20

// Declaration is the entry for the layout's type in a header.
func (l *Layout) Declaration() EventType {
	declared := EventType{ID: l.ID, Size: Variable, Description: l.Description}
	if l.size >= 0 {
		declared.Size = uint16(l.size)
	}
	return declared
}

// StandardHeader declares every known type of event in its newest layout.
func StandardHeader() *Header {
	var types []EventType
	for layout := range Layouts() {
		types = append(types, layout.Declaration())
	}
	return NewHeader(types)
}

// Type returns the declaration that counts for a type of event.
func (h *Header) Type(id ID) (EventType, bool) {
	for _, declared := range slices.Backward(h.Types) {
		if declared.ID == id {
			return declared, true
		}
	}
	return EventType{}, false
}

func (h *Header) appendTo(out []byte) []byte {
	out = append(out, headerOpening...)
	for _, t := range h.Types {
		out = binary.BigEndian.AppendUint16(append(out, typeOpening...), uint16(t.ID))
		out = binary.BigEndian.AppendUint16(out, t.Size)
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(t.Description))), t.Description...)
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(t.Extra))), t.Extra...)
		out = append(out, typeClosing...)
	}
	return append(out, headerClosing...)
}

// AppendEvent appends an event as it goes on the wire after this header. The capability is not part of that.
func (h *Header) AppendEvent(out []byte, e Event) ([]byte, error) {
	size, declared := h.Size(e.ID)
	switch length := len(e.Payload); {
	case !declared || e.ID == endMarker:
		return out, fmt.Errorf("the header does not declare %s", e.ID.Name())
	case size != Variable && length != size:
		return out, fmt.Errorf("the header declares %d bytes for %s, not %d", size, e.ID.Name(), length)
	case length > 0xFFFF && e.ID != IPE: // whose length the runtime lets wrap, and readers work out
		return out, fmt.Errorf("%s has %d bytes, and an event holds at most 65,535", e.ID.Name(), length)
	}
	out = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint16(out, uint16(e.ID)), e.Time)
	if size == Variable {
		out = binary.BigEndian.AppendUint16(out, uint16(len(e.Payload)))
	}
	return append(out, e.Payload...), nil
}

// Marker returns the event that opens a marked block.
func (b Block) Marker() Event {
	payload := binary.BigEndian.AppendUint32(nil, uint32(b.Size+markerSize))
	payload = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(payload, b.Flushed), b.Cap)
	return Event{ID: BlockMarker, Cap: b.Cap, Time: b.Opened, Payload: payload}
}

// Writer writes a log whose events read back in the order in which they were given. It makes the block markers
// itself, one for each change of capability, so a log is smallest when events come in long runs of one capability.
type Writer struct {
	header *Header
	out    *bufio.Writer
	open   Block
	events []byte // of the open block
	noted  Block  // by NoteOpened, if Marked is set
}

// NewWriter starts a log with a header: that of a log which is being copied, or [StandardHeader].
// The header must declare BlockMarker unless no event has a capability.
func NewWriter(out io.Writer, header *Header) *Writer {
	w := &Writer{header: header, out: bufio.NewWriter(out)}
	_, _ = w.out.Write(header.appendTo(nil)) // the buffer keeps the error for the next write
	return w
}

// Write adds an event. One that does not suit the header is refused, and leaves the log as it was.
func (w *Writer) Write(e Event) (err error) {
	if e.ID == BlockMarker {
		return fmt.Errorf("%s is written by the Writer itself", e.ID.Name())
	}
	if e.Cap != w.open.Cap || len(w.events) >= blockSize {
		if err := w.endBlock(); err != nil {
			return err
		}
	}
	if len(w.events) == 0 {
		w.open = Block{Cap: e.Cap, Opened: e.Time, Flushed: e.Time}
		if w.noted.Marked && w.noted.Cap == e.Cap {
			w.open.Opened, w.noted.Marked = w.noted.Opened, false
		}
	}
	w.events, err = w.header.AppendEvent(w.events, e)
	if err == nil {
		w.open.Opened = min(w.open.Opened, e.Time)
		w.open.Flushed = max(w.open.Flushed, e.Time)
	}
	return err
}

// NoteOpened gives the time from which a capability's next block is a record, where that is before its first event.
// A reader can then tell idle time from time that is unknown.
func (w *Writer) NoteOpened(capability uint16, time uint64) {
	w.noted = Block{Cap: capability, Opened: time, Marked: true}
}

// WriteBlock adds a whole block with the capability and times of block. Its events are from [Header.AppendEvent].
func (w *Writer) WriteBlock(block Block, events []byte) error {
	if err := w.endBlock(); err != nil {
		return err
	}
	return w.put(block, events)
}

// Flush passes on all that has been written, for a reader that is following the log.
func (w *Writer) Flush() error {
	if err := w.endBlock(); err != nil {
		return err
	}
	return w.out.Flush()
}

// Close ends the log. It does not close the underlying writer, on which another segment may follow.
func (w *Writer) Close() error {
	if err := w.endBlock(); err != nil {
		return err
	}
	if _, err := w.out.Write(binary.BigEndian.AppendUint16(nil, uint16(endMarker))); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *Writer) endBlock() error {
	events := w.events
	w.events = w.events[:0]
	if len(events) == 0 {
		return nil
	}
	return w.put(w.open, events)
}

func (w *Writer) put(block Block, events []byte) error {
	if size, declared := w.header.Size(BlockMarker); declared || block.Cap != NoCap {
		// A header may declare a longer marker than the known one.
		padding := make([]byte, max(size-(markerSize-prefixSize), 0))
		block.Size = int64(len(events) + len(padding))
		marker := block.Marker()
		marker.Payload = append(marker.Payload, padding...)
		encoded, err := w.header.AppendEvent(w.out.AvailableBuffer(), marker)
		if err != nil {
			return err
		}
		if _, err := w.out.Write(encoded); err != nil {
			return err
		}
	}
	_, err := w.out.Write(events)
	return err
}
