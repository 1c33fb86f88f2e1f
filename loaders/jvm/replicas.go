package jvm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fermata/loaders/jvm/export"
	"fermata/loaders/jvm/layout"
)

// writer is one origin of lines: a run of a JVM, several runs under one name, or another program.
type writer struct {
	origin, service string
	numbered        bool
	timing          layout.Timing
	opened          *int64 // where a pause opens before it has ended any
	lines           *transcript
	reversed        *transcript // of the lines so far, if that has been needed
}

// inOrder returns the writer's lines, oldest first.
func (w *writer) inOrder() volume {
	lines := w.lines
	if w.timing.Backwards() {
		if w.reversed == nil || len(w.reversed.offsets) != len(lines.offsets) {
			keep := sameRecord
			if w.timing.TiesGoForwards() {
				keep = sameArrival
			}
			w.reversed = lines.reversed(keep)
		}
		lines = w.reversed
	}
	return volume{lines, lines.size, len(lines.offsets)}
}

// mayRestart reports whether a writer can be an earlier one, started again.
func (w *writer) mayRestart(earlier *writer) bool {
	mine, theirs, timed := w.timing.Clocks(&earlier.timing)
	return w.service == earlier.service && mine.Least > theirs.Most && (timed || !w.numbered)
}

// maxReplicas bounds the traces of one input.
const maxReplicas = 1000

// replicasOf puts JVMs that ran one after another in one row, and those that ran side by side in different rows.
func replicasOf(writers []*writer) ([][]*writer, error) {
	jvms := slices.DeleteFunc(slices.Clone(writers), func(w *writer) bool { return w.timing.Events == 0 })
	slices.SortStableFunc(jvms, func(a, b *writer) int {
		first, second, _ := a.timing.Clocks(&b.timing)
		return cmp.Compare(first.Least, second.Least)
	})
	var rows [][]*writer
	for _, jvm := range jvms {
		best, likeness := -1, -1
		for i, row := range rows {
			earlier := row[len(row)-1]
			if shared := sharedStart(jvm.origin, earlier.origin); shared > likeness && jvm.mayRestart(earlier) {
				best, likeness = i, shared
			}
		}
		switch {
		case best >= 0:
			rows[best] = append(rows[best], jvm)
		case len(rows) == maxReplicas:
			return nil, fmt.Errorf("it holds the logs of more than %d JVMs that ran side by side; split it", maxReplicas)
		default:
			rows = append(rows, []*writer{jvm})
		}
	}
	return rows, nil
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// namesOf names each row by the part of its first origin that tells it from the others, or by all parts that differ.
func namesOf(rows [][]*writer) []string {
	parts := make([][]string, len(rows))
	uses := map[string]int{}
	for i, row := range rows {
		for part := range strings.SplitSeq(row[0].origin, export.OriginEnd) {
			if part != "" && !slices.Contains(parts[i], part) {
				parts[i] = append(parts[i], part)
				uses[part]++
			}
		}
	}
	names := make([]string, len(rows))
	for i := range rows {
		telling := slices.DeleteFunc(slices.Clone(parts[i]), func(part string) bool { return uses[part] == len(rows) })
		own := slices.DeleteFunc(slices.Clone(telling), func(part string) bool { return uses[part] > 1 })
		if len(own) > 0 {
			names[i] = slices.MinFunc(own, func(a, b string) int { return obscurity(a) - obscurity(b) })
		} else {
			names[i] = cmp.Or(strings.Join(telling, " "), strings.Join(parts[i], " "), "unnamed")
		}
	}
	return names
}

// obscurity ranks ids and paths after the names that people give.
func obscurity(name string) int {
	switch {
	case strings.Trim(name, "0123456789abcdef-") == "", strings.Contains(name, "://"):
		return 3
	case strings.HasPrefix(name, "pid "), strings.HasPrefix(name, "/"):
		return 2
	case strings.HasPrefix(name, "ip-"), strings.Contains(name, "node"):
		return 1
	}
	return 0
}
