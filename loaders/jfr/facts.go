package jfr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/decode"
	"fermata/loaders/jfr/wire"
	"fermata/loaders/secret"
	"fermata/model"
)

// fact is something that a recording says of its process or of itself. Each chunk says it again. Its secrets have
// been withheld.
type fact struct {
	group factGroup
	of    string // for a setting, its type of event
	name  string
	value string
}

type factGroup uint8

const (
	aboutJVM factGroup = iota // named by the fields of the events
	aboutFlag
	aboutProperty
	aboutVariable
	aboutSetting
)

func factHandlers() map[string]handler {
	fields := func(names ...string) handler { return func(p *piece, e *event) { p.addFields(e, names) } }
	pair := func(group factGroup) handler {
		return func(p *piece, e *event) {
			key := decode.Name(e.Get("key").Text())
			p.facts = append(p.facts, fact{group: group, name: key, value: p.secrets.Value(key, e.Get("value").Text())})
		}
	}
	return map[string]handler{
		"jdk.JVMInformation":             fields("jvmVersion", "jvmArguments", "javaArguments", "jvmStartTime", "pid"),
		"jdk.GCConfiguration":            fields("youngCollector", "oldCollector", "parallelGCThreads", "pauseTarget"),
		"jdk.GCHeapConfiguration":        fields("maxSize", "initialSize"),
		"jdk.CPUInformation":             fields("hwThreads"),
		"jdk.ContainerConfiguration":     fields("effectiveCpuCount"),
		"jdk.PhysicalMemory":             fields("totalSize"),
		"jdk.InitialSystemProperty":      pair(aboutProperty),
		"jdk.InitialEnvironmentVariable": pair(aboutVariable),
		"jdk.BooleanFlag":                (*piece).flag,
		"jdk.IntFlag":                    (*piece).flag,
		"jdk.UnsignedIntFlag":            (*piece).flag,
		"jdk.LongFlag":                   (*piece).flag,
		"jdk.UnsignedLongFlag":           (*piece).flag,
		"jdk.ActiveSetting":              (*piece).setting,
		"jdk.DataLoss":                   (*piece).dataLoss,
	}
}

func (p *piece) addFields(e *event, names []string) {
	for field, v := range e.Fields() {
		if !slices.Contains(names, field.Name) {
			continue
		}
		value := p.secrets.Line(v.Text())
		if n, known := v.Number(); known {
			if field.Unit == wire.Timespan || field.Unit == wire.Timestamp {
				n = v.Nanos()
			}
			value = strconv.FormatInt(n, 10)
		}
		if value != "" {
			p.facts = append(p.facts, fact{name: field.Name, value: value})
		}
	}
}

// flag keeps the numbers and switches that were set, by the user or by the JVM itself.
func (p *piece) flag(e *event) {
	if e.Get("origin").Text() == "Default" {
		return
	}
	v := e.Get("value")
	value := strconv.FormatInt(v.Int(), 10)
	if v.Kind() == wire.Boolean {
		value = strconv.FormatBool(v.Bool())
	}
	p.facts = append(p.facts, fact{group: aboutFlag, name: decode.Name(e.Get("name").Text()), value: value})
}

func (p *piece) dataLoss(e *event) { p.losses = append(p.losses, e.Get("amount").Int()) }

func (p *piece) setting(e *event) {
	if t := p.chunk.ByID(uint64(e.Get("id").Int())); t != nil {
		name := decode.Name(e.Get("name").Text())
		p.facts = append(p.facts, fact{aboutSetting, t.Name, name, fieldText(p.secrets, name, e.Get("value").Text())})
	}
}

// fieldText returns free text as it may be shown. The name of its field can give a secret away.
func fieldText(secrets secret.Policy, name, text string) string {
	if shown, whole := strings.CutPrefix(secrets.Arguments([]string{name + "=" + text})[0], name+"="); whole {
		return shown
	}
	return secret.Withheld
}

type facts []fact

// get returns the first value that is given for a name, or "".
func (f facts) get(group factGroup, name string) string {
	for i := range f {
		if f[i].group == group && f[i].name == name {
			return f[i].value
		}
	}
	return ""
}

// number returns zero for what is not given.
func (f facts) number(group factGroup, name string) int64 {
	n, _ := strconv.ParseInt(f.get(group, name), 10, 64)
	return n
}

// version takes "21.0.2+13" out of the JVM's long account of itself. A profiler gives no such account.
func (f facts) version() string {
	_, rest, _ := strings.Cut(f.get(aboutJVM, "jvmVersion"), "JRE (")
	if _, second, found := strings.Cut(rest, ") ("); found { // the first names a vendor's build
		rest = second
	}
	version, _, _ := strings.Cut(rest, ")")
	return version
}

// coverage is what a recording's settings let it see of one type of event.
type coverage struct {
	known     bool // the recording has the settings
	enabled   bool // at some time
	threshold model.Time
	rate      string // "10 ms" between samples, or "300/s" at most
}

// coverage takes the highest threshold, if the settings changed on the way.
func (f facts) coverage(eventType string) (c coverage) {
	for i := range f {
		if f[i].group != aboutSetting || f[i].of != eventType {
			continue
		}
		switch value := f[i].value; f[i].name {
		case "enabled":
			c.known, c.enabled = true, c.enabled || value == "true"
		case "threshold":
			length, _ := model.ParseDuration(value)                         // "10 ms", or "0"
			c.threshold = max(c.threshold, length-length%model.Microsecond) // no event is shorter
		case "period", "throttle":
			if value != "off" {
				c.rate = value
			}
		}
	}
	return c
}

func (c coverage) String() string {
	var limits []string
	if c.threshold > 0 {
		limits = append(limits, "from "+c.threshold.String())
	}
	switch {
	case !c.known:
		return ""
	case !c.enabled:
		return "not recorded"
	case strings.Contains(c.rate, "/"):
		limits = append(limits, "at most "+c.rate)
	case c.rate != "" && c.rate[0] >= '0' && c.rate[0] <= '9':
		limits = append(limits, "every "+c.rate)
	}
	return cmp.Or(strings.Join(limits, ", "), "all")
}
