package edit

import (
	"errors"

	"fermata/loaders/eventlog"
)

var errTooMany = errors.New("the logs together have more capabilities, threads or cost centres than an eventlog can number")

// roleNumbers holds, for each role that counts up from zero or one, the number after the highest in use.
type roleNumbers [eventlog.Roles]uint64

func (t *roleNumbers) include(other *roleNumbers) {
	for role := range t {
		t[role] = max(t[role], other[role])
	}
}

// identity is a number that is an address, or was given out by the kernel.
type identity struct {
	role   eventlog.Role
	number uint64
}

// numbering gives one run's numbers their place in the merged log. Counted ones move past those of the runs before.
// The others stay as they are unless they are taken, since they mean something outside the log.
type numbering struct {
	shift roleNumbers
	moved map[identity]uint64
}

func (n *numbering) apply(role eventlog.Role, number uint64, used *roleNumbers) uint64 {
	switch role {
	case eventlog.RoleThread, eventlog.RoleStopDetail:
		if number == 0 {
			return 0
		}
		number += max(n.shift[eventlog.RoleThread], 1) - 1
		if role == eventlog.RoleStopDetail && number > 1<<32-1 {
			return 0 // older runtimes leave any number here
		}
	case eventlog.RoleCap:
		if number >= uint64(eventlog.NoCap) {
			return number
		}
		number += n.shift[role]
	case eventlog.RoleTask, eventlog.RoleKernelThread, eventlog.RoleCounter:
		if moved, found := n.moved[identity{role, number}]; found {
			return moved
		}
		return number
	case eventlog.RoleTime:
		return number + n.shift[role]
	default:
		number += n.shift[role]
	}
	used[role] = max(used[role], number+1)
	return number
}

// identityTable knows the identities that earlier runs have taken.
type identityTable struct {
	taken   map[identity]bool
	highest [eventlog.Roles][2]uint64 // of those that fit 32 bits, and of the rest
}

// claim keeps a number for a run, or finds it another of the same width.
func (r *identityTable) claim(n *numbering, role eventlog.Role, number uint64) {
	own := identity{role, number}
	if _, claimed := n.moved[own]; claimed || role == eventlog.RoleKernelThread && number == 0 { // zero is for unknown
		return
	}
	highest := &r.highest[role][min(number>>32, 1)]
	if r.taken[own] {
		number = *highest + 1
	}
	n.moved[own] = number
	r.taken[identity{role, number}] = true
	*highest = max(*highest, number)
}
