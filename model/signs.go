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

// A Tally keeps the time of every eighth event and, past half a million, of every 128th.
const fineStep, fineMarks, coarseStep = 8, 1 << 16, 128

// Tally counts events over time in a byte each, or less.
type Tally struct {
	count int
	marks Column[Time]
}

// Add counts the next event.
func (t *Tally) Add(at Time) {
	t.count++
	if t.count%coarseStep == 0 || t.count%fineStep == 0 && t.marks.length < fineMarks {
		t.marks.Append(at)
	}
}

// Before returns how many events came before a time, less those since the last one whose time was kept.
func (t *Tally) Before(at Time) int {
	marks := Search(&t.marks, at)
	return fineStep*min(marks, fineMarks) + coarseStep*max(marks-fineMarks, 0)
}
