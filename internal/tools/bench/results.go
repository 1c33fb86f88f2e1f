//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"

	"fermata/model"
)

// table is a Markdown table. One with no rows prints nothing.
type table struct {
	title    string
	headings []string
	rows     [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) print() {
	if len(t.rows) == 0 {
		return
	}
	fmt.Printf("\n## %s\n\n| %s |\n|%s\n", t.title, strings.Join(t.headings, " | "), strings.Repeat("---|", len(t.headings)))
	for _, cells := range t.rows {
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	}
}

// grid has a row for each job and a column for each format. A cell holds a figure for each size.
type grid struct {
	title         string
	jobs, formats []string
	cells         map[[2]string][sizes]string
}

func (g *grid) set(job string, in input, figure string) {
	if g.cells == nil {
		g.cells = map[[2]string][sizes]string{}
	}
	if !slices.Contains(g.jobs, job) {
		g.jobs = append(g.jobs, job)
	}
	if !slices.Contains(g.formats, in.format) {
		g.formats = append(g.formats, in.format)
	}
	cell := g.cells[[2]string{job, in.format}]
	cell[in.size] = figure
	g.cells[[2]string{job, in.format}] = cell
}

func (g *grid) print() {
	t := table{title: g.title, headings: append([]string{"Small / large / ten times"}, g.formats...)}
	for _, job := range g.jobs {
		row := []string{job}
		for _, format := range g.formats {
			figures, measured := g.cells[[2]string{job, format}]
			for size := range figures {
				if figures[size] == "" {
					figures[size] = "–"
				}
			}
			row = append(row, "")
			if measured {
				row[len(row)-1] = strings.Join(figures[:], " / ")
			}
		}
		t.add(row...)
	}
	t.print()
}

// figure prints a number to a tenth if it is small, and whole otherwise.
func figure(n float64) string {
	if n < 9.95 {
		return fmt.Sprintf("%.1f", n)
	}
	return model.UnitCount.Format(n)
}

func milliseconds(t model.Time) string { return figure(float64(t) / float64(model.Millisecond)) }

func ratio(a, b measurement) string { return figure(float64(a.wall)/float64(b.wall)) + "×" }

func mebibytes(bytes int64) string { return figure(float64(bytes) / (1 << 20)) }
