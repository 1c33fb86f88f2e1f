package model

// shortestLongRun is more than any runtime's usual time slice.
const shortestLongRun = 30 * Millisecond

// Signs is what loading notes of threads, so that rules know which stretches are worth a replay. It is filled in
// order of time, so a format may keep one for each processor. A copy is a snapshot.
type Signs struct {
	Created, Finished Tally
	Waits             Tally
	Retries           Tally          // waits for a reason that Retries
	Ended             Column[uint32] // the lower half of the ID of each thread that has finished
	LongRuns          Column[Range]
}

// AddRun takes in a time for which one thread kept a processor.
func (s *Signs) AddRun(run Range) {
	if run.To-run.From >= shortestLongRun {
		s.LongRuns.Append(run)
	}
}

// AddEnd takes in a thread that has finished.
func (s *Signs) AddEnd(at Time, thread ThreadID) {
	s.Finished.Add(at)
	s.Ended.Append(uint32(thread))
}

const tallyStep = 8

// Tally counts events over time in a byte each, by keeping the time of every eighth.
type Tally struct {
	count int
	marks Column[Time]
}

// Add counts the next event.
func (t *Tally) Add(at Time) {
	t.count++
	if t.count%tallyStep == 0 {
		t.marks.Append(at)
	}
}

// Before returns how many events came before a time, less up to seven.
func (t *Tally) Before(at Time) int { return tallyStep * Search(&t.marks, at) }
