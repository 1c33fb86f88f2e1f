package gotrace

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"golang.org/x/exp/trace"

	"fermata/loaders/decode"
	"fermata/model"
)

// generation is a stretch of the input that can be read by itself.
type generation struct {
	header, trailer string // make a whole trace of it
	offset, size    int64
	problem         string // why it is not worth reading
	cut             bool   // the trace ends in it, but after its tables
	checksum        uint32

	floor      model.Time // its events are moved up to here, since generations overlap a little
	firstEvent int64      // counted from the start of the trace
	events     int64
}

// damageError is a fault in what the input says, as against a failure to read it.
type damageError string

func (e damageError) Error() string { return string(e) }

// asDamage keeps only the first line, since the library appends a dump of its state.
func asDamage(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return damageError(decode.Name(strings.TrimRight(line, ":")))
}

// recoverDamage turns a panic into an error. The library panics on some input that it has not validated, both while it
// reads and when an event is looked into.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = asDamage(fmt.Errorf("%v", cause))
	}
}

// read visits the events in order, and returns the checksum of the bytes. The library runs on a goroutine of its own,
// so that visiting adds little to its time.
func (g *generation) read(ctx context.Context, input io.ReaderAt, visit func(*trace.Event) error) (uint32, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	body := func() io.Reader { return io.NewSectionReader(input, g.offset, g.size) }
	batches := make(chan []trace.Event, 16)
	var parseErr error
	go func() {
		defer close(batches)
		parseErr = parse(ctx, io.MultiReader(strings.NewReader(g.header), body(), strings.NewReader(g.trailer)), batches)
	}()
	// The library takes in all the bytes before its first event, and would tell a failure to read them as damage.
	checksum := crc32.NewIEEE()
	_, err := io.Copy(checksum, body())
	for events := range batches {
		if err == nil {
			err = visitEach(events, visit)
		}
		if err != nil {
			cancel()
		}
	}
	return checksum.Sum32(), cmp.Or(err, parseErr)
}

// parse sends the events in batches. It leaves out the one with which the library marks the end of a trace.
func parse(ctx context.Context, input io.Reader, batches chan<- []trace.Event) (err error) {
	const batchSize = 2048
	defer recoverDamage(&err)
	reader, err := trace.NewReader(bufio.NewReaderSize(input, maxBatchSize))
	if err != nil {
		return asDamage(err)
	}
	// Events are gathered here and then copied. Writing them one by one to memory that another core has just read would
	// double the library's time.
	var events []trace.Event
	buffers := make([][]trace.Event, cap(batches)+2) // with one that is being visited, and one that is being filled
	defer func() { batches <- events }()
	for count := 0; ; {
		event, err := reader.ReadEvent()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return asDamage(err)
		case count > 0 && event.Kind() == trace.EventSync:
			continue
		}
		events = append(events, event)
		count++
		if count%batchSize != 0 {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		buffer := &buffers[count/batchSize%len(buffers)]
		*buffer = append((*buffer)[:0], events...)
		batches <- *buffer
		events = events[:0]
	}
}

func visitEach(events []trace.Event, visit func(*trace.Event) error) (err error) {
	defer recoverDamage(&err)
	for i := 0; i < len(events) && err == nil; i++ {
		err = visit(&events[i])
	}
	return err
}
