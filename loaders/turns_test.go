package loaders

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestAFileWaitsForItsTurnAndALiveSourceDoesNot(t *testing.T) {
	file := File(folderOf(t)("gc.log"))
	synctest.Test(t, func(t *testing.T) {
		turns := NewTurns()
		var endTurn func()
		for range cap(turns.taken) {
			endTurn = turns.Await(t.Context(), Open(file, Options{}))
		}
		started := make(chan struct{}, 4)
		await := func(ctx context.Context, source Source, options Options) {
			turns.Await(ctx, Open(source, options))
			started <- struct{}{}
		}
		wantStarted := func(when string, want int) {
			t.Helper()
			synctest.Wait()
			if got := len(started); got != want {
				t.Fatalf("%s: got %d loads started, want %d", when, got, want)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		go await(ctx, file, Options{})
		go await(ctx, file, Options{})
		wantStarted("two more files", 0)
		go await(ctx, file, Options{Follow: true})
		go await(ctx, Source{Address: Stdin}, Options{})
		wantStarted("a followed file and a pipe", 2)
		endTurn()
		endTurn()
		wantStarted("one turn given back twice", 3)
		cancel()
		wantStarted("cancelled", 4)
	})
}
