package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/ordering"
)

// A trace is odd if it is worse than the median by a ratio, by an amount that matters, and by many times the median
// deviation. Medians are not moved by the odd ones themselves, and the first two keep a uniform fleet unmarked.
const (
	oddDeviations = 6
	// A verdict that few share needs less support from the figures, but some: a threshold may fall between equals.
	supportingRatio = 1.5
)

// yardstick is a figure of which more is worse.
type yardstick struct {
	name         string
	of           func(*Standing) model.Value
	ratio, least float64
}

func yardsticks() []yardstick {
	const noticeable = float64(50 * model.Millisecond)
	return []yardstick{
		{"time stopped", (*Standing).stopped, 2.5, 0.02},
		{"99th percentile", func(s *Standing) model.Value { return s.P99 }, 3, noticeable},
		{"longest stop", func(s *Standing) model.Value { return s.Longest }, 4, 2 * noticeable},
		{"live set", func(s *Standing) model.Value { return s.LiveSet }, 2, 16 << 20},
	}
}

func (s *Standing) stopped() model.Value {
	if s.Throughput == (model.Value{}) {
		return model.Value{}
	}
	return model.UnitShare.Of(1 - s.Throughput.Number)
}

// NewFleet marks those among some standings that are odd. Each is held against the others of its format.
func NewFleet(standings []Standing) Fleet {
	fleet := Fleet(slices.Clone(standings))
	byFormat := map[string][]*Standing{}
	for i := range fleet {
		byFormat[fleet[i].Format] = append(byFormat[fleet[i].Format], &fleet[i])
	}
	for _, peers := range byFormat {
		if len(peers) >= LeastFleet {
			markOdd(peers)
		}
	}
	return fleet
}

func markOdd(peers []*Standing) {
	reasons := make([][]string, len(peers))
	worse := make([]bool, len(peers))
	for _, stick := range yardsticks() {
		usual, deviation := usualOf(peers, stick.of)
		for i, peer := range peers {
			value := stick.of(peer)
			excess := value.Number - usual // NaN if too few have the figure
			worse[i] = worse[i] || value.Number > supportingRatio*usual && excess > stick.least/5
			if value.Number > stick.ratio*usual && excess > stick.least && excess > oddDeviations*deviation {
				reason := fmt.Sprintf("%s %s against a usual %s", stick.name, value, value.Unit.Of(usual))
				reasons[i] = append(reasons[i], reason)
			}
		}
	}
	usualStopped, _ := usualOf(peers, (*Standing).stopped)
	for i, peer := range peers {
		if len(reasons[i]) == 0 && hasRareVerdict(peer, peers) && (worse[i] || peer.costsBeyond(usualStopped)) {
			reasons[i] = []string{"most others have no " + peer.Verdict.ID + " finding"}
		}
		peer.Odd = strings.Join(reasons[i], "; ")
	}
}

// costsBeyond reports whether a verdict is about more than the stops that every trace has, as a stall is.
func (s *Standing) costsBeyond(usualStopped float64) bool {
	return !(float64(s.Verdict.Cost) <= supportingRatio*usualStopped*float64(s.Length))
}

func hasRareVerdict(s *Standing, peers []*Standing) bool {
	if !s.isTroubled() {
		return false
	}
	alike := 0
	for _, peer := range peers {
		if slices.Contains(peer.Found, s.Verdict.ID) {
			alike++
		}
	}
	return alike <= max(len(peers)/4, 1)
}

// usualOf gives the median of a figure and the median distance from it, or NaN if too few have the figure.
func usualOf(peers []*Standing, figure func(*Standing) model.Value) (usual, deviation float64) {
	var numbers []float64
	for _, peer := range peers {
		if value := figure(peer); value != (model.Value{}) {
			numbers = append(numbers, value.Number)
		}
	}
	if len(numbers) < LeastFleet {
		return math.NaN(), math.NaN()
	}
	slices.Sort(numbers)
	// Ranked from the worst, so that in a fleet of two equal halves neither half is odd.
	usual = numbers[len(numbers)-1-ordering.NearestRank(len(numbers), 500)]
	for i := range numbers {
		numbers[i] = math.Abs(numbers[i] - usual)
	}
	return usual, ordering.Median(numbers)
}
