package main

import (
	"cmp"
	"fmt"
	"strings"
)

// Rows are printed as the cases end, so the columns have fixed widths.
const rowFormat = "%-8s  %-34s  %7s  %8s  %-18s  %-7s  %s\n"

func printHeading() {
	fmt.Printf(rowFormat, "SET", "CASE", "STOPPED", "LONGEST", "FIRST FINDING", "VERDICT", "CURE")
}

func printRow(r result) {
	if r.skipped != "" {
		fmt.Printf(rowFormat, r.set, r.id(), "", "", "", "skipped", "")
		return
	}
	verdict := passOrMiss(r.miss)
	if r.spoiled != "" {
		verdict = "spoiled"
	}
	share := fmt.Sprintf("%.1f%%", 100*r.account.share)
	longest := fmt.Sprintf("%d ms", r.account.longest.Milliseconds())
	fmt.Printf(rowFormat, r.set, r.id(), share, longest, cmp.Or(r.lead.ID, "-"), verdict, describeCure(r))
}

func passOrMiss(miss string) string {
	if miss == "" {
		return "ok"
	}
	return "MISS"
}

func describeCure(r result) string {
	flags := strings.Join(r.lead.Flags, " ")
	if r.cure == nil {
		return flags
	}
	text := flags + ": " + passOrMiss(r.cure.miss)
	predicted, measured := r.lead.Expected, r.cure.measured
	if predicted == nil || measured == nil {
		return text
	}
	return fmt.Sprintf("%s; predicted %d collections and %.1f%% GC, measured %d and %.1f%%: %s", text,
		predicted.Collections, 100*predicted.GCShare, measured.Collections, 100*measured.GCShare,
		passOrMiss(judgePrediction(*predicted, measured)))
}

func printScore(s score) {
	fmt.Printf("\n%s\n", s.set)
	printPassRate("the planted cause leads, with its culprit", s.causes, causeBar)
	printPassRate("a healthy program gets no warning", s.healthy, 100)
	printPassRate("the cure removes its finding", s.cures, 100)
	printPassRate("the prediction is within 30%", s.predictions, predictionBar)
	for _, miss := range s.misses {
		fmt.Println("  miss:", miss)
	}
	for _, reason := range s.unscored {
		fmt.Println("  not scored:", reason)
	}
}

func printPassRate(what string, rate passRate, bar int) {
	if rate.total == 0 {
		fmt.Printf("  %-42s none tried\n", what)
		return
	}
	percent := 100 * rate.passed / rate.total
	fmt.Printf("  %-42s %d of %d (%d%%; the bar is %d%%)\n", what, rate.passed, rate.total, percent, bar)
}
