package main

import (
	"fmt"
	"math"
)

// The bar, in percent. Healthy cases and cures must all pass.
const (
	causeBar      = 95
	predictionBar = 90
	// tolerance is how far a predicted number of collections may be from the measured one, as a share of that.
	tolerance = 0.3
)

// A result is how one case went. Each string gives a reason, and is empty if there is none.
type result struct {
	trialCase
	skipped, spoiled, miss string
	account                account
	lead                   finding
	cure                   *cure
}

// A cure is a run with the advised flags. Nothing is measured if they stopped the program.
type cure struct {
	miss     string
	measured *outcome
}

// A passRate counts the cases that were put to one check, and those that passed it.
type passRate struct{ passed, total int }

func (rate passRate) reaches(percent int) bool { return 100*rate.passed >= percent*rate.total }

// A score sums up one set.
type score struct {
	set                                 string
	causes, healthy, cures, predictions passRate
	misses, unscored                    []string
}

// meetsBar is false for a set in which nothing was judged.
func (s score) meetsBar() bool {
	return s.causes.total+s.healthy.total > 0 &&
		s.causes.reaches(causeBar) && s.healthy.reaches(100) &&
		s.cures.reaches(100) && s.predictions.reaches(predictionBar)
}

// scoreSets takes results in which the cases of a set are adjacent.
func scoreSets(results []result) []score {
	var scores []score
	for i, r := range results {
		if i == 0 || r.set != results[i-1].set {
			scores = append(scores, score{set: r.set})
		}
		scores[len(scores)-1].add(r)
	}
	return scores
}

func (s *score) add(r result) {
	switch {
	case r.skipped != "":
		s.unscored = append(s.unscored, r.id()+": skipped, no "+r.skipped)
	case r.spoiled != "":
		s.unscored = append(s.unscored, r.id()+": spoiled, "+r.spoiled)
	case r.healthy():
		s.count(&s.healthy, r, r.miss)
	default:
		s.count(&s.causes, r, r.miss)
	}
	if r.cure == nil {
		return
	}
	s.count(&s.cures, r, r.cure.miss)
	if r.lead.Expected != nil {
		s.count(&s.predictions, r, judgePrediction(*r.lead.Expected, r.cure.measured))
	}
}

func (s *score) count(rate *passRate, r result, miss string) {
	rate.total++
	if miss == "" {
		rate.passed++
		return
	}
	s.misses = append(s.misses, r.id()+": "+miss)
}

func judgePrediction(predicted outcome, measured *outcome) string {
	if measured == nil {
		return "the prediction could not be measured"
	}
	off := math.Abs(float64(predicted.Collections - measured.Collections))
	if off <= tolerance*float64(measured.Collections) {
		return ""
	}
	return fmt.Sprintf("predicted %d collections, measured %d", predicted.Collections, measured.Collections)
}
