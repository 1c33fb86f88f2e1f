package scan

import (
	"time"

	"fermata/model"
)

// Stamp is what a line says of its own time.
type Stamp struct {
	Uptime, Wall model.Time
	PID          int32
	Zone         int16 // minutes east of UTC
	Has          StampParts
}

type StampParts uint8

const (
	HasUptime  StampParts = 1 << iota
	HasWall               // wall is good for differences
	HasDate               // and it counts from 1970
	MayBeGlued            // other output ran into the uptime, and may have added digits in front
)

// Calendar reads dates. It remembers the last minute, since most lines repeat it.
type Calendar struct {
	text   [len(minuteLayout)]byte
	minute model.Time
}

const minuteLayout = "2006-01-02T15:04"

// Read puts a date such as 2027-01-02T00:17:38.212+0000 into s, and returns its width, or 0.
func (c *Calendar) Read(text []byte, s *Stamp) int {
	const n = len(minuteLayout)
	if len(text) < n+3 || text[4] != '-' || text[n] != ':' {
		return 0
	}
	if [n]byte(text) != c.text || c.minute == 0 {
		minute, err := time.Parse(minuteLayout, string(text[:n]))
		if err != nil || minute.Year() < 1970 || minute.Year() > 2200 {
			return 0
		}
		c.text = [n]byte(text)
		c.minute = model.Time(minute.UnixNano())
	}
	seconds := ReadNumber(text[n+1:])
	if seconds.Width == 0 || seconds.Value >= 61 {
		return 0
	}
	width := n + 1 + seconds.Width
	zone, zoneWidth := readZone(text[width:])
	s.Wall = c.minute + seconds.Times(model.Second) - model.Time(zone)*model.Minute
	s.Zone = zone
	s.Has |= HasWall | HasDate
	return width + zoneWidth
}

func readZone(text []byte) (minutes int16, width int) {
	if Starts(text, "Z") {
		return 0, 1
	}
	if len(text) < 5 || text[0] != '+' && text[0] != '-' || countDigits(text[1:3]) < 2 {
		return 0, 0
	}
	width = 3
	if text[3] == ':' {
		width++
	}
	if countDigits(text[width:]) < 2 {
		return 0, 0
	}
	pair := func(i int) int16 { return int16(text[i]-'0')*10 + int16(text[i+1]-'0') }
	minutes = 60*pair(1) + pair(width)
	if text[0] == '-' {
		minutes = -minutes
	}
	return minutes, width + 2
}
