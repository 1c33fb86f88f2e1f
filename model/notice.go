package model

import (
	"fmt"
	"slices"
)

// Notice tells of input that was skipped, cut or doubtful. A binary format gives an offset and a text format a line.
type Notice struct {
	Message string `json:"message"`
	Offset  *int64 `json:"offset,omitempty"`
	Line    int64  `json:"line,omitempty"`
	// Harmless says that no figure can be affected, as with program output between whole log lines.
	Harmless bool `json:"-"`
	// MissingBefore, if set, says that all that is missing lies before this instant, as when a log starts late.
	MissingBefore *Time `json:"-"`
	// Late says that only the start of a run is missing, and nothing shows that it was ever written.
	Late bool `json:"-"`
	// Remedy tells a user how to give the whole input, if there is a way: "name the earlier parts too".
	Remedy string `json:"-"`
}

// Losses returns the notices that can have affected a figure. A trace without any is complete.
func Losses(notices []Notice) []Notice {
	return slices.DeleteFunc(slices.Clone(notices), func(notice Notice) bool { return notice.Harmless })
}

// NoticeAt makes a notice about a byte offset.
func NoticeAt(offset int64, message string) Notice { return Notice{Message: message, Offset: &offset} }

// String is safe for a terminal.
func (n Notice) String() string {
	switch {
	case n.Line > 0:
		return fmt.Sprintf("line %d: %s", n.Line, Printable(n.Message))
	case n.Offset != nil:
		return fmt.Sprintf("byte %d: %s", *n.Offset, Printable(n.Message))
	}
	return Printable(n.Message)
}

// MaxNotices is how many notices a trace lists one by one.
const MaxNotices = 100

// Notices collects notices, and only counts those past MaxNotices.
type Notices struct {
	listed   []Notice
	unlisted int
	first    Notice // of the unlisted
}

// Add records a notice.
func (n *Notices) Add(notice Notice) {
	if len(n.listed) < MaxNotices {
		n.listed = append(n.listed, notice)
		return
	}
	n.unlisted++
	if n.unlisted == 1 {
		n.first = notice
	}
	n.first.Harmless = n.first.Harmless && notice.Harmless
}

// List returns a snapshot.
func (n *Notices) List() []Notice {
	list := slices.Clone(n.listed)
	if n.unlisted > 0 {
		more := n.first
		more.MissingBefore = nil // it stands for others too
		more.Message = fmt.Sprintf("%d more problems from here on are not listed", n.unlisted)
		list = append(list, more)
	}
	return list
}
