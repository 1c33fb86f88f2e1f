package config

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone data
)

// LogZone names the zone that each trace was written in.
const LogZone = "log"

// ParseZone reads the name of a zone, or an offset such as +05:30. LogZone and the empty name give nil.
func ParseZone(name string) (*time.Location, error) {
	switch strings.ToLower(name) {
	case "", LogZone:
		return nil, nil
	case "utc", "z":
		return time.UTC, nil
	case "local":
		return time.Local, nil
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		stamp, err := time.Parse(layout, name)
		if err == nil {
			_, offset := stamp.Zone()
			return time.FixedZone("", offset), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("unknown zone %q: use log, utc, local, a name such as Europe/Berlin, or +05:30", name)
	}
	return zone, nil
}
