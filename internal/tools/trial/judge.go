package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A healthy run stays within these, by its runtime's own account.
const (
	healthyStop  = 200 * time.Millisecond
	healthyShare = 0.05
)

// stats is what the trial reads of `fermata stats --json`.
type stats struct {
	Pauses   struct{ Count int }
	Findings []finding
}

type finding struct {
	ID, Severity, Advice, Culprit string
	Flags                         []string
	Expected                      *outcome
}

// An outcome is what a cure should bring, or what it brought.
type outcome struct {
	Collections int
	GCShare     float64 `json:"gc_share"`
}

func (f finding) warns() bool { return f.Severity == "warning" || f.Severity == "critical" }

func (s stats) lead() finding {
	if len(s.Findings) == 0 {
		return finding{}
	}
	return s.Findings[0]
}

// spoiled says why the recording is not what its case means it to be, or is empty.
func spoiled(c trialCase, rec recording, own account) string {
	switch {
	case !matches(c.Shows, rec.output) && !matches(c.Shows, rec.content):
		return fmt.Sprintf("the run does not show %q", c.Shows)
	case own.share < c.Stopped:
		return fmt.Sprintf("stopped for only %.1f%% of the run", 100*own.share)
	case c.healthy() && (own.longest > healthyStop || own.share > healthyShare):
		return "the run was not healthy"
	}
	return ""
}

// judge says what is wrong with the verdict, or is empty.
func judge(c trialCase, s stats, thread string) string {
	if c.healthy() {
		i := slices.IndexFunc(s.Findings, finding.warns)
		if i < 0 {
			return ""
		}
		return "false alarm: " + s.Findings[i].ID
	}
	lead := s.lead()
	want := strings.Join(c.Finding, " or ")
	culprit := strings.ReplaceAll(c.Culprit, "{thread}", thread)
	switch {
	case lead.ID == "":
		return "no finding, want " + want
	case !slices.Contains(c.Finding, lead.ID):
		return fmt.Sprintf("%s leads, want %s", lead.ID, want)
	case !lead.warns():
		return fmt.Sprintf("%s is only %s", lead.ID, lead.Severity)
	case !matches(culprit, lead.Culprit):
		return fmt.Sprintf("culprit %q, want %s", lead.Culprit, culprit)
	case !matches(c.Advice, lead.Culprit+"\n"+lead.Advice):
		return "the advice lacks " + c.Advice
	case c.Cure != "" && !anyMatches(c.Cure, lead.Flags):
		return fmt.Sprintf("flags %v, want %s", lead.Flags, c.Cure)
	case c.Never != "" && anyMatches(c.Never, lead.Flags):
		return fmt.Sprintf("flags %v, want no %s", lead.Flags, c.Never)
	}
	return ""
}

func anyMatches(pattern string, flags []string) bool {
	return slices.ContainsFunc(flags, regexp.MustCompile(pattern).MatchString)
}

// judgeCure says why the advised flags failed, or is empty. A complaint about the case's own flags is not theirs.
func judgeCure(lead finding, cured stats, outputBefore, outputAfter string) string {
	complaint := regexp.MustCompile(`(?i)(option|flag|ignoring).*(deprecated|removed).*`)
	for _, line := range complaint.FindAllString(outputAfter, -1) {
		if !strings.Contains(outputBefore, line) {
			return "the runtime complains: " + line
		}
	}
	for _, f := range cured.Findings {
		if f.ID == lead.ID && f.warns() {
			return fmt.Sprintf("%s remains under %v", f.ID, lead.Flags)
		}
	}
	return ""
}
