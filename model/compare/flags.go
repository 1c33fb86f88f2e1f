package compare

import (
	"cmp"
	"slices"
	"strings"

	"fermata/model"
)

// compareFlags lists what differs in the runtimes and their options, with two settings of one option in one row.
func compareFlags(before, after *model.Trace) *model.Table {
	headings := []model.Heading{{Title: "Flag"}, {Title: "Before", Key: model.KeyBefore}, {Title: "After", Key: model.KeyAfter}}
	var rows []model.Row
	add := func(name, before, after string) {
		rows = append(rows, model.Row{Cells: []model.Value{model.Text(name), model.Text(before), model.Text(after)}})
	}
	if !slices.Equal(before.Runtime, after.Runtime) {
		add("Runtime", strings.Join(before.Runtime, ", "), strings.Join(after.Runtime, ", "))
	}
	if (len(before.Flags) == 0) != (len(after.Flags) == 0) { // a log that lists none may still have been run with some
		const none = "none recorded"
		add("Flags", cmp.Or(strings.Join(before.Flags, " "), none), cmp.Or(strings.Join(after.Flags, " "), none))
		return model.NewTable(headings, rows)
	}
	var names []string
	settings := map[string][2][]string{}
	for s, trace := range [...]*model.Trace{before, after} {
		for _, flag := range trace.Flags {
			name := optionName(flag)
			both, seen := settings[name]
			if !seen {
				names = append(names, name)
			}
			both[s] = append(both[s], flag)
			settings[name] = both
		}
	}
	for _, name := range names {
		if both := settings[name]; !slices.Equal(both[0], both[1]) {
			add(name, strings.Join(both[0], " "), strings.Join(both[1], " "))
		}
	}
	return model.NewTable(headings, rows)
}

// optionName takes the setting off a flag: -A from -A64m, -XX:UseG1GC from -XX:+UseG1GC, --k from --k=v.
func optionName(flag string) string {
	if name, _, assigned := strings.Cut(flag, "="); assigned {
		return name
	}
	for _, sign := range [...]string{":+", ":-"} {
		if prefix, name, switched := strings.Cut(flag, sign); switched {
			return prefix + ":" + name
		}
	}
	if value := strings.IndexAny(flag, `0123456789./\`); value > 1 { // a number or a path
		return flag[:value]
	}
	return flag
}
