package eventlog_test

import (
	"bytes"
	"fmt"
	"log"

	"fermata/loaders/eventlog"
)

// greeting writes a log of two events.
func greeting() *bytes.Buffer {
	var file bytes.Buffer
	writer := eventlog.NewWriter(&file, eventlog.StandardHeader())
	for _, event := range []eventlog.Event{
		{ID: eventlog.GCStart, Cap: 1, Time: 100},
		{ID: eventlog.UserMarker, Cap: 1, Time: 250, Payload: []byte("起動")},
	} {
		if err := writer.Write(event); err != nil {
			log.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}
	return &file
}

func ExampleReader() {
	reader := eventlog.NewReader(greeting())
	reader.OnDamage = func(lost eventlog.Block) { fmt.Println(lost.Offset, lost.Problem()) }
	for reader.Next() {
		event := reader.Event()
		fmt.Println(event.Time, event.Cap, event.ID.Name(), event)
	}
	if err := reader.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 100 1 GC_START starting GC
	// 250 1 USER_MARKER marker: 起動
}

// Copy a log without its markers. Events of unknown types pass through, since the header is the original.
func ExampleWriter() {
	reader := eventlog.NewReader(greeting())
	header := reader.Header()
	if header == nil {
		log.Fatal(reader.Err())
	}
	var file bytes.Buffer
	writer := eventlog.NewWriter(&file, header)
	for reader.Next() {
		if event := reader.Event(); event.ID != eventlog.UserMarker {
			if err := writer.Write(event); err != nil {
				log.Fatal(err)
			}
		}
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}

	for copied := eventlog.NewReader(&file); copied.Next(); {
		fmt.Println(copied.Event())
	}
	// Output: starting GC
}

func ExampleNewEvent() {
	event, err := eventlog.NewEvent(eventlog.ThreadLabel, 0, 1500, eventlog.Value{Number: 7}, eventlog.Value{Text: "wörker"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(event.Number("thread"), event.Text("label"), len(event.Payload))
	// Output: 7 wörker 11
}

func ExampleEvent_Renumber() {
	event, err := eventlog.NewEvent(eventlog.MigrateThread, 0, 1500, eventlog.Value{Number: 7}, eventlog.Value{Number: 2})
	if err != nil {
		log.Fatal(err)
	}
	event.Renumber(func(role eventlog.Role, number uint64) uint64 {
		if role == eventlog.RoleThread {
			return number + 100
		}
		return number
	})
	fmt.Println(event)
	// Output: migrating thread 107 to cap 2
}

func ExamplePrinter_AppendJSON() {
	event, err := eventlog.NewEvent(eventlog.ProgramEnv, eventlog.NoCap, 9, eventlog.Value{},
		eventlog.Value{Strings: []string{"TOKEN=hunter2"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", eventlog.Printer{}.AppendJSON(nil, event))
	// Output: {"time_ns":9,"id":31,"type":"PROGRAM_ENV","text":"capset 0: env: [\"TOKEN=(withheld)\"]","fields":{"capset":0,"env":["TOKEN=(withheld)"]}}
}
