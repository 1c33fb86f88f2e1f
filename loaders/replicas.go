package loaders

import (
	"fmt"
	"slices"
	"strings"

	"fermata/model"
)

// Replicas lists every trace of some loads. If names are given, a source with several replicas gives only those.
func Replicas(loaded []*model.Trace, names []string) ([]*model.Trace, error) {
	var traces []*model.Trace
	for _, first := range loaded {
		all := first.WithOthers()
		if len(names) == 0 || len(all) == 1 {
			traces = append(traces, all...)
			continue
		}
		before := len(traces)
		for _, name := range names {
			if i := slices.IndexFunc(all, func(trace *model.Trace) bool { return trace.Replica == name }); i >= 0 {
				traces = append(traces, all[i])
			}
		}
		if len(traces) == before {
			return nil, fmt.Errorf("no replica is called %s; there are %s", strings.Join(names, " or "), NamesOf(all))
		}
	}
	return traces, nil
}

// NamesOf lists traces in a message.
func NamesOf(traces []*model.Trace) string {
	var names []string
	for _, trace := range traces {
		names = append(names, trace.Name)
	}
	return strings.Join(names, ", ")
}
