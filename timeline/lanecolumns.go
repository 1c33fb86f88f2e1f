package timeline

import (
	"runtime"
	"sync"
	"sync/atomic"

	"fermata/model"
)

// laneColumns runs a frame's lane queries on all cores. A lane that is both shown and part of an activity chart is
// queried once, and one that is only part of a chart is added to a running sum and not kept.
type laneColumns struct {
	kept    map[*model.Lane][]model.Shares
	sums    map[*row][]model.Shares // of an activity chart
	jobs    []laneJob
	buffers [][]model.Shares
	used    int
	adding  sync.Mutex
}

type laneJob struct {
	lane      *model.Lane
	edges     []model.Time
	kept, sum []model.Shares // either may be nil
}

func (c *laneColumns) buffer(columns int) []model.Shares {
	if c.used == len(c.buffers) {
		c.buffers = append(c.buffers, nil)
	}
	c.buffers[c.used] = resized(c.buffers[c.used], columns)
	c.used++
	return c.buffers[c.used-1]
}

// query starts the work, and returns a function that helps to finish it.
func (c *laneColumns) query(f *Frame) (wait func()) {
	columns := f.Axis.Right - f.Axis.Left
	c.plan(f, columns)
	var next atomic.Int64
	work := func(scratch []model.Shares) {
		for i := int(next.Add(1)) - 1; i < len(c.jobs); i = int(next.Add(1)) - 1 {
			c.run(c.jobs[i], scratch)
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, len(c.jobs)) {
		scratch := c.buffer(columns)
		helpers.Go(func() { work(scratch) })
	}
	return func() {
		work(c.buffer(columns))
		helpers.Wait()
		clear(c.jobs) // so that a closed trace is not kept alive
	}
}

func (c *laneColumns) plan(f *Frame, columns int) {
	c.kept, c.sums = map[*model.Lane][]model.Shares{}, map[*row][]model.Shares{}
	c.jobs, c.used = c.jobs[:0], 0
	edges, planned := map[model.Time][]model.Time{}, map[*model.Lane]int{}
	job := func(lane *model.Lane, offset model.Time) *laneJob {
		if edges[offset] == nil {
			edges[offset] = f.Axis.edges(make([]model.Time, 0, columns+1), offset)
		}
		if i, exists := planned[lane]; exists && c.jobs[i].sum == nil {
			return &c.jobs[i]
		}
		planned[lane] = len(c.jobs)
		c.jobs = append(c.jobs, laneJob{lane: lane, edges: edges[offset]})
		return &c.jobs[len(c.jobs)-1]
	}
	for i := range f.rows {
		if shape, is := f.rows[i].Shape.(model.Band); is && f.rows[i].visible() {
			c.kept[shape.Lane] = c.buffer(columns)
			job(shape.Lane, f.rows[i].Offset).kept = c.kept[shape.Lane]
		}
	}
	for i := range f.rows {
		if shape, is := f.rows[i].Shape.(model.Activity); is && f.rows[i].visible() && len(shape.Lanes) > 0 {
			sum := c.buffer(columns)
			clear(sum)
			c.sums[&f.rows[i]] = sum
			for _, lane := range shape.Lanes {
				if lane.Len() > 0 {
					job(lane, f.rows[i].Offset).sum = sum
				}
			}
		}
	}
}

func (c *laneColumns) run(job laneJob, shares []model.Shares) {
	if job.kept != nil {
		shares = job.kept
	}
	job.lane.Columns(job.edges, shares)
	if job.sum == nil {
		return
	}
	c.adding.Lock()
	defer c.adding.Unlock()
	for x := range shares {
		sum, share := &job.sum[x], &shares[x]
		sum[0], sum[1], sum[2], sum[3] = sum[0]+share[0], sum[1]+share[1], sum[2]+share[2], sum[3]+share[3]
	}
}
