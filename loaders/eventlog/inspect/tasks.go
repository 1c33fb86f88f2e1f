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
func (w *world) taskPool(item *ordered.Item) string {
	task := item.Number("task")
	_, exists := w.tasks[task]
	if conflict := existence(item, exists); conflict != "" {
		return conflict
	}
	switch item.ID {
	case eventlog.TaskCreate:
		w.tasks[task] = item.Number("cap")
	case eventlog.TaskMigrate:
		w.tasks[task] = item.Number("new_cap")
	default:
		delete(w.tasks, task)
	}
	w.reportTask(item, "on cap %d", w.tasks[task])
	return ""
}

func (w *world) reportTask(item *ordered.Item, format string, number uint64) {
	switch {
	case w.changed == nil:
	case item.ID == eventlog.TaskDelete:
		w.changed(step{item, item.Number("task"), "deleted", true})
	default:
		w.changed(step{item, item.Number("task"), fmt.Sprintf(format, number), false})
	}
}

// taskThreads is the machine "tasks".
func (w *world) taskThreads(item *ordered.Item) string {
	task := item.Number("task")
	thread, exists := w.tasks[task]
	if conflict := existence(item, exists); conflict != "" {
		return conflict
	}
	switch item.ID {
	case eventlog.TaskCreate:
		thread = item.Number("kernel_thread")
		// A runtime that cannot ask the kernel for the number writes zero.
		if other, taken := w.taskOn[thread]; taken && thread != 0 {
			return fmt.Sprintf("kernel thread %d already belongs to task 0x%x", thread, other)
		}
		w.tasks[task], w.taskOn[thread] = thread, task
	case eventlog.TaskDelete:
		delete(w.tasks, task)
		delete(w.taskOn, thread)
	}
	w.reportTask(item, "on kernel thread %d", thread)
	return ""
}
