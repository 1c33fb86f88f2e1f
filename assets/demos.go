package assets

import _ "embed"

// Icon is the application's icon, as a PNG.
//
//go:embed icon.png
var Icon []byte

var (
	//go:embed demos/server.eventlog
	serverDemo []byte
	//go:embed demos/leak.log.gz
	leakDemo []byte
	//go:embed demos/shop.jfr.gz
	shopDemo []byte
)

// Demo is a bundled trace, recorded from a program in testdata/workloads.
type Demo struct {
	Name  string // for --demo
	Title string
	File  string
	Data  []byte
}

// Demos lists the bundled traces.
func Demos() []Demo {
	return []Demo{
		{"server", "A Haskell server that stalls", "server.eventlog", serverDemo},
		{"leak", "A Java program that leaks", "leak.log", leakDemo},
		{"shop", "A Java shop with slow requests", "shop.jfr", shopDemo},
	}
}
