// Each event is decoded into maps and dropped, beside a table of users that every cycle must mark.
package main

import (
	"encoding/json"
	"strconv"
	"strings"
	"sync"
)

func decodeEvent(text []byte) int {
	var fields []map[string]string
	check(json.Unmarshal(text, &fields))
	return len(fields)
}

func run() {
	users := map[string]*string{}
	for i := range 150_000 {
		name := "user-" + strconv.Itoa(i)
		users[name] = &name
	}
	text := []byte("[" + strings.Repeat(`{"a":"b"},`, 300) + "{}]")
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			for range scaled(1200) {
				sink.Add(int64(decodeEvent(text)))
			}
		})
	}
	all.Wait()
	sink.Add(int64(len(users)))
}
