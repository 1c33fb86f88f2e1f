package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"fermata/loaders"
	"fermata/model"
)

// progressDelay keeps a quick load from flashing a bar.
const progressDelay = 400 * time.Millisecond

// progress is one bar for some loads. It is nil, and does nothing, away from a terminal.
type progress struct {
	stderr  io.Writer
	title   string
	started time.Time

	mutex       sync.Mutex
	done, total []int64
	bar         *progressbar.ProgressBar
}

func newProgress(stderr io.Writer, title string, loads int) *progress {
	if _, shown := terminal(stderr); !shown {
		return nil
	}
	return &progress{stderr: stderr, title: title, started: time.Now(), done: make([]int64, loads), total: make([]int64, loads)}
}

// of returns the function by which one source reports.
func (p *progress) of(source int) func(loaders.Update) {
	if p == nil {
		return nil
	}
	return func(update loaders.Update) { p.set(source, update.Done, update.Total) }
}

func (p *progress) set(source int, done, total int64) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done[source], p.total[source] = done, total
	if time.Since(p.started) >= progressDelay {
		p.draw()
	}
}

func (p *progress) draw() {
	var done, total int64
	for source := range p.done {
		done, total = done+p.done[source], total+p.total[source]
	}
	if total == 0 || total < done { // a pipe or socket has no end to show
		total = -1
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.stderr),
			progressbar.OptionSetWidth(24), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	} else if total > 0 && total != p.bar.GetMax64() {
		p.bar.ChangeMax64(total)
	}
	p.bar.Describe(p.title + ": " + model.Bytes(done).String())
	_ = p.bar.Set64(done)
}

func (p *progress) clear() {
	if p != nil && p.bar != nil {
		_ = p.bar.Clear()
	}
}

// terminal returns the file descriptor of a stream that is a terminal.
func terminal(stream io.Writer) (int, bool) {
	file, isFile := stream.(*os.File)
	if !isFile {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}
