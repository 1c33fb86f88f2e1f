package edit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// copySize is how many bytes of small blocks make one job.
const copySize = 256 << 10

// copyJob is the pages of some whole blocks in a row, and what becomes of them.
type copyJob struct {
	pages        []*ordered.Page
	data, events []byte
	blocks       []eventlog.Block // each with its place in events
	used         roleNumbers
}

func (m *merger) copyBlocks(ctx context.Context, next *member) error {
	pages := slices.Collect(next.Pages())
	return m.jobs.Run(ctx, decode.Stages[copyJob]{
		Next: func(job *copyJob) (bool, error) {
			count := min(len(pages), 1)
			for count < len(pages) && (pages[count].Block == pages[count-1].Block ||
				pages[count-1].Adjoins(pages[count]) && pages[count].Offset-pages[0].Offset < copySize) {
				count++
			}
			job.pages, pages = pages[:count], pages[count:]
			return count > 0, nil
		},
		Work: func(job *copyJob) error { return m.copyPages(job, next) },
		Apply: func(job *copyJob) error {
			m.used.include(&job.used)
			if m.used[eventlog.RoleCap] > uint64(eventlog.NoCap) {
				return errTooMany
			}
			for _, block := range job.blocks {
				if err := m.WriteBlock(block, job.events[block.Offset:][:block.Size]); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func (m *merger) copyPages(job *copyJob, next *member) (err error) {
	job.events = slices.Grow(job.events[:0], int(job.pages[len(job.pages)-1].End()-job.pages[0].Offset))
	job.blocks = job.blocks[:0]
	job.used = roleNumbers{}
	renumber := func(role eventlog.Role, number uint64) uint64 { return next.apply(role, number, &job.used) }
	converter := converter{to: m.to}
	start := next.shift[eventlog.RoleTime]
	var original *ordered.Block
	var event eventlog.Event
	job.data, err = ordered.Read(job.data[:0], job.pages, func(page *ordered.Page, cursor eventlog.Cursor) (err error) {
		if page.Block != original {
			original, converter.from = page.Block, page.Block.Header
			capability := uint16(renumber(eventlog.RoleCap, uint64(original.Cap)))
			copied := eventlog.Block{Offset: int64(len(job.events)), Cap: capability, Opened: math.MaxUint64}
			job.blocks = append(job.blocks, copied)
		}
		for cursor.Next() {
			event.ID = cursor.ID
			event.Time = start + cursor.Time
			event.Payload = cursor.Payload()
			if !m.admit(&event) {
				continue
			}
			converter.convert(&event)
			if !event.Renumber(renumber) {
				return errTooMany
			}
			job.events, err = m.to.AppendEvent(job.events, event)
			if err != nil {
				return err
			}
		}
		block := &job.blocks[len(job.blocks)-1]
		block.Size = int64(len(job.events)) - block.Offset
		block.Opened = min(block.Opened, start+page.Earliest)
		block.Flushed = max(block.Flushed, block.Opened, start+cmp.Or(original.Flushed, page.Latest))
		return nil
	})
	return err
}
