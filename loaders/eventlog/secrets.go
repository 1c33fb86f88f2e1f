package eventlog

import (
	"math"
	"slices"

	"fermata/loaders/secret"
)

func (id ID) holdsSecrets() bool {
	return id == ProgramArgs || id == ProgramEnv || id == ProgramInvocation
}

// WithoutSecrets returns the event without the values of environment variables, and of arguments that look like
// credentials. The original's payload is left as it is.
func (e Event) WithoutSecrets() Event {
	if !e.ID.holdsSecrets() || e.Layout() == nil {
		return e
	}
	var policy secret.Policy
	if e.ID == ProgramInvocation {
		e.Payload = []byte(policy.Line(string(e.Payload)))
	} else {
		e.Payload = e.listWithoutSecrets(policy)
	}
	e.Payload = e.Payload[:min(len(e.Payload), math.MaxUint16)] // the marker can be longer than what it stands for
	return e
}

func (e Event) listWithoutSecrets(policy secret.Policy) []byte {
	const capsetSize = 4
	var items []string
	for item := range stringsOf(e.Payload[capsetSize:]) {
		items = append(items, string(item))
	}
	if e.ID == ProgramArgs {
		items = policy.Arguments(items)
	} else {
		for i, item := range items {
			items[i] = policy.Variable(item)
		}
	}
	payload, _ := appendValue(slices.Clone(e.Payload[:capsetSize]), Strings, Value{Strings: items}) // none holds a NUL
	return payload
}
