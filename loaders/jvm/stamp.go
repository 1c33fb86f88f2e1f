package jvm

import (
	"time"

	"fermata/model"
)

// stamp is what a line says of its own time.
type stamp struct {
	uptime, wall model.Time
	pid          int32
	zone         int16 // minutes east of UTC
	has          stampParts
}

type stampParts uint8

const (
	hasUptime  stampParts = 1 << iota
	hasWall               // wall is good for differences
	hasDate               // and it counts from 1970
	mayBeGlued            // other output ran into the uptime, and may have added digits in front
)

// erase forgets the uptime or the date.
func (s *stamp) erase(part stampParts) {
	if s.has &^= part; part == hasWall {
		s.has &^= hasDate
	}
}

// calendar reads dates. It remembers the last minute, since most lines repeat it.
type calendar struct {
	text   [len(minuteLayout)]byte
	minute model.Time
}

const minuteLayout = "2006-01-02T15:04"

// read puts a date such as 2027-01-02T00:17:38.212+0000 into s, and returns its width, or 0.
func (c *calendar) read(text []byte, s *stamp) int {
	const n = len(minuteLayout)
	if len(text) < n+3 || text[4] != '-' || text[n] != ':' {
		return 0
	}
	if [n]byte(text) != c.text || c.minute == 0 {
		minute, err := time.Parse(minuteLayout, string(text[:n]))
		if err != nil || minute.Year() < 1970 || minute.Year() > 2200 {
			return 0
		}
		c.text, c.minute = [n]byte(text), model.Time(minute.UnixNano())
	}
	seconds := readNumber(text[n+1:])
	if seconds.width == 0 || seconds.value >= 61 {
		return 0
	}
	width := n + 1 + seconds.width
	zone, zoneWidth := readZone(text[width:])
	s.wall, s.zone = c.minute+seconds.times(model.Second)-model.Time(zone)*model.Minute, zone
	s.has |= hasWall | hasDate
	return width + zoneWidth
}

func readZone(text []byte) (minutes int16, width int) {
	if starts(text, "Z") {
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
	if minutes = 60*pair(1) + pair(width); text[0] == '-' {
		minutes = -minutes
	}
	return minutes, width + 2
}
