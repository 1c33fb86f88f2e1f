package ui

import (
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestReplicasOpenSideBySide(t *testing.T) {
	u := newUser(t)
	u.open(corpus.Testdata("jvm/compose-3-replicas.log"))
	allThree := func() bool { return len(u.desk.Documents) == 3 && len(u.desk.Arriving) == 0 }
	u.until("three traces are open", allThree)
	u.desk.Reload()
	u.until("they are open again", allThree)

	u.desk.CloseActive()
	u.settle()
	if got, want := u.desk.Active().Source.Name, "api-2 in compose-3-replicas.log"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := u.trace().Pauses.Len(); got != 34 {
		t.Errorf("got %d pauses, want 34", got)
	}
}
