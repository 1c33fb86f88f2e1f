package rules

import (
	"fmt"
	"math"
	"strconv"

	"fermata/model"
	"fermata/model/ordering"
)

// leastGoal is the smallest goal that the runtime sets at GOGC=100. It scales with GOGC.
const leastGoal = 4 * mib

// pace is how the runtime spaced some cycles. A trace does not hold GOGC or GOMEMLIMIT, but its goals betray them.
type pace struct {
	live, goal float64 // the medians
	room       float64 // allocated from one cycle to the next
	percent    float64 // GOGC
	limited    bool    // GOMEMLIMIT set the goals, and GOGC is not known
	// unhindered is what would count as live with ample room, when no assist slows the program during marking.
	unhindered float64
}

func medianOf(cycles []Cycle, of func(Cycle) float64) float64 {
	values := make([]float64, len(cycles))
	for i, c := range cycles {
		values[i] = of(c)
	}
	return ordering.Median(values)
}

func paceOf(cycles []Cycle, cost gcCost) (p pace) {
	p.live = medianOf(cycles, func(c Cycle) float64 { return c.Live })
	p.goal = medianOf(cycles, func(c Cycle) float64 { return c.Goal })
	p.room = (cycles[len(cycles)-1].Allocated - cycles[0].Allocated) / float64(len(cycles)-1)
	floating := medianOf(cycles, func(c Cycle) float64 { return c.Floating })
	whileMarking := p.room * float64(cost.collecting) / float64(max(cost.running, 1))
	p.unhindered = p.live + min(max(whileMarking-floating, 0), max(p.live/2, leastGoal))

	// Under GOGC the goal moves with the live data, and further. Under a limit it stays put.
	followed := 0
	for i, c := range cycles[1:] {
		if (c.Goal-cycles[i].Goal)/(c.Live-cycles[i].Live) > 1.01 {
			followed++
		}
	}
	p.percent = math.Round(100 * p.goal / leastGoal)
	if p.goal != math.Floor(p.percent*leastGoal/100) {
		p.percent = 100 * (p.goal - p.live) / max(p.live, 1)
		p.limited = p.percent < 90 && followed < len(cycles)*2/3
	}
	return p
}

// goalAt is the goal under a higher GOGC.
func (p pace) goalAt(percent float64) float64 {
	return max(leastGoal*percent/100, p.unhindered*(1+percent/100))
}

func (p pace) roomAt(percent float64) float64 { return p.goalAt(percent) - p.unhindered }

// prescribe finds a GOGC that makes the collector cheap, within a heap that is not out of all proportion.
func (f *Facts) prescribe(finding *model.Finding, p pace, r model.Range) {
	const wantedShare, step = 0.04, 100
	cost := f.costIn(finding.During)
	wantedRoom := p.room * float64(cost.collecting) / float64(max(cost.running, 1)) / wantedShare
	percent := float64(step)
	for p.roomAt(percent) < wantedRoom && p.goalAt(percent+step) <= max(128*mib, 9*p.unhindered) {
		percent += step
	}
	gain := p.roomAt(percent) / max(p.room, 1)
	if gain < 1.5 || !p.limited && percent <= p.percent {
		finding.Detail += " The heap already has ample room, so a higher GOGC would cost much memory for little."
		return
	}
	finding.Flags = []string{"GOGC=" + strconv.Itoa(int(percent))}
	// What is allocated while a marker is off its core counts as live, and a high GOGC multiplies that. So the limit
	// is always given, and the heap stays near what is forecast.
	const margin, unit = 1.2, 16 // it also covers stacks and the runtime's own memory
	limit := unit * int(math.Ceil(margin*p.goalAt(percent)/mib/unit))
	finding.Flags = append(finding.Flags, "GOMEMLIMIT="+strconv.Itoa(limit)+"MiB")
	if p.limited {
		finding.Detail += fmt.Sprintf(" A memory limit holds the heap to %s, too close to what is live.",
			model.Bytes(p.goal))
	}
	finding.Detail += fmt.Sprintf(" Or give it room through the environment, if a heap of about %s will fit. "+
		"Raise the limit if the program ever keeps much more alive than it did here.", model.Bytes(p.goalAt(percent)))

	automatic, all := f.cyclesIn(r)
	if counted, _ := f.cyclesIn(finding.During); len(counted) != all {
		finding.Detail += fmt.Sprintf(" The forecast counts all %s, and its shares are of the stretch above.",
			model.Counted(all, "cycle"))
	}
	cured := gcCost{model.Time(float64(cost.collecting) / gain), cost.running}
	finding.Expected = &model.Forecast{
		Collections: all - len(automatic) + int(math.Round(f.Allocated(r)/p.roomAt(percent))),
		GCShare:     cured.share(), CollectionsNow: all, GCShareNow: cost.share(),
	}
}
