package inspect

import (
	"fmt"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// existence checks that a task is created when it is absent, and otherwise present.
func existence(item *ordered.Item, exists bool) (conflict string) {
	switch creates := item.ID == eventlog.TaskCreate; {
	case creates && exists:
		return fmt.Sprintf("task 0x%x already exists", item.Number("task"))
	case !creates && !exists:
		return fmt.Sprintf("task 0x%x does not exist", item.Number("task"))
	}
	return ""
}

// taskPool is the machine "taskpool". It does not hold a migration to the capability that the task was last seen on,
// because a task that returns from a foreign call takes any free capability and logs nothing.
type taskPool struct {
	*observer
	caps map[uint64]uint64
}

func (m *taskPool) step(item *ordered.Item) string {
	task := item.Number("task")
	_, exists := m.caps[task]
	if conflict := existence(item, exists); conflict != "" {
		return conflict
	}
	switch item.ID {
	case eventlog.TaskCreate:
		m.caps[task] = item.Number("cap")
	case eventlog.TaskMigrate:
		m.caps[task] = item.Number("new_cap")
	default:
		delete(m.caps, task)
	}
	m.reportTask(item, "on cap %d", m.caps[task])
	return ""
}

func (o *observer) reportTask(item *ordered.Item, format string, number uint64) {
	switch {
	case o.changed == nil:
	case item.ID == eventlog.TaskDelete:
		o.changed(item, item.Number("task"), "deleted", true)
	default:
		o.changed(item, item.Number("task"), fmt.Sprintf(format, number), false)
	}
}

// taskThreads is the machine "tasks".
type taskThreads struct {
	*observer
	threads map[uint64]uint64 // by task
	tasks   map[uint64]uint64 // by kernel thread
}

func (m *taskThreads) step(item *ordered.Item) string {
	task := item.Number("task")
	thread, exists := m.threads[task]
	if conflict := existence(item, exists); conflict != "" {
		return conflict
	}
	switch item.ID {
	case eventlog.TaskCreate:
		thread = item.Number("kernel_thread")
		// A runtime that cannot ask the kernel for the number writes zero.
		if other, taken := m.tasks[thread]; taken && thread != 0 {
			return fmt.Sprintf("kernel thread %d already belongs to task 0x%x", thread, other)
		}
		m.threads[task], m.tasks[thread] = thread, task
	case eventlog.TaskDelete:
		delete(m.threads, task)
		delete(m.tasks, thread)
	}
	m.reportTask(item, "on kernel thread %d", thread)
	return ""
}
