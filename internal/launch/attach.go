package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"fermata/internal/outfile"
)

// AttachRequest says which running JVM to record.
type AttachRequest struct {
	PID int
	// Output is a folder for the two files, or the name of either, told by its suffix. Empty makes up a folder.
	Output      string
	Environment bool // also record the environment and the properties
}

// Attachment is a GC log and a recording that have been started in a running JVM.
type Attachment struct {
	Log, Recording string   // where they are kept; one is empty if this JVM cannot make it
	Warnings       []string // why that is

	pid            int
	name           string // of the recording, inside the JVM
	logOutput      string // as the JVM knows it
	repository     string // where the JVM keeps the recording so far; empty if it cannot be followed there
	scratch        scratch
	detaching      sync.Once
	left           chan struct{}
	problemLeaving error
}

// Attach starts the log and the recording. It forces no collection, and changes none of the JVM's own settings.
func Attach(ctx context.Context, request AttachRequest) (*Attachment, error) {
	err := checkJVM(ctx, request.PID)
	if err != nil {
		return nil, err
	}
	a := &Attachment{pid: request.PID, name: fmt.Sprintf("fermata-%d", os.Getpid()), left: make(chan struct{})}
	// From here on nothing is cancelled, since a step that is cut short could leave something in the JVM.
	offered, err := a.tell("help")
	if err != nil {
		return nil, err
	}
	a.Log, a.Recording, err = outputFiles(request)
	if err != nil {
		return nil, err
	}
	if err := a.startLog(offered); err != nil {
		a.giveUp(&a.Log, "GC log", err)
	}
	if err := a.startRecording(offered, request.Environment); err != nil {
		a.giveUp(&a.Recording, "recording", err)
	}
	if a.Log == "" && a.Recording == "" {
		a.scratch.remove()
		return nil, errors.New(strings.Join(a.Warnings, "\n"))
	}
	return a, nil
}

// AttachFolder makes up the name of a folder for the files of a JVM.
func AttachFolder(pid int) string {
	return fmt.Sprintf("attach-%s-%d", time.Now().Format("20060102-150405"), pid)
}

// outputFiles gives absolute paths, because the JVM has a working folder of its own.
func outputFiles(request AttachRequest) (log, recording string, err error) {
	output := request.Output
	if output == "" {
		output = AttachFolder(request.PID)
	}
	output, err = filepath.Abs(output)
	switch {
	case err != nil:
		return "", "", err
	case filepath.Ext(output) == recordingSuffix:
		return strings.TrimSuffix(output, recordingSuffix) + javaSuffix, output, nil
	case filepath.Ext(output) == ".log":
		return output, recordingBeside(output), nil
	}
	return filepath.Join(output, "gc.log"), filepath.Join(output, "recording.jfr"), os.MkdirAll(output, 0o700)
}

func recordingBeside(log string) string {
	return strings.TrimSuffix(strings.TrimSuffix(log, ".log"), ".gc") + recordingSuffix
}

func createPrivate(path string) error {
	return outfile.Write(path, outfile.Inputs{Secret: true}, func(io.Writer) error { return nil })
}

func (a *Attachment) giveUp(file *string, noun string, why error) {
	removeIfEmpty(*file)
	*file = ""
	a.Warnings = append(a.Warnings, fmt.Sprintf("there will be no %s: %v", noun, why))
}

// tell gives the JVM a command, and returns its answer.
func (a *Attachment) tell(command ...string) (string, error) {
	pid := strconv.Itoa(a.pid)
	answer, err := jcmd(context.Background(), append([]string{pid}, command...)...)
	return firstLines(strings.TrimPrefix(answer, pid+":")), err
}

// tellLog is for VM.log, which answers only to complain.
func (a *Attachment) tellLog(options ...string) error {
	answer, err := a.tell(append([]string{"VM.log", "output=" + a.logOutput}, options...)...)
	if err == nil && answer != "" && answer != "Command executed successfully" {
		err = errors.New(answer)
	}
	return err
}

func (a *Attachment) startLog(offered string) (err error) {
	if !strings.Contains(offered, "VM.log") {
		return errors.New("only HotSpot from JDK 9 on can start one while it runs")
	}
	if err := createPrivate(a.Log); err != nil {
		return err
	}
	a.logOutput, err = a.scratch.plain(a.Log, "link.log", flightAccepts)
	if err != nil {
		return err
	}
	return a.tellLog("what=gc*,gc+age=trace,safepoint", "decorators=time,uptime,pid,level,tags", "output_options=filecount=0")
}

var repositoryProperty = regexp.MustCompile(`(?m)^jdk\.jfr\.repository=(.*?)\r?$`)

func (a *Attachment) startRecording(offered string, environment bool) error {
	if !strings.Contains(offered, "JFR.start") {
		return errors.New("this JVM has no Flight Recorder")
	}
	options, err := a.scratch.prepareFlight(a.name, a.Recording, environment)
	if err != nil {
		return err
	}
	answer, err := a.tell(append([]string{"JFR.start"}, options...)...)
	if err != nil {
		return err
	}
	if !strings.Contains(answer, "Started recording") {
		return errors.New(answer)
	}
	properties, _ := a.tell("VM.system_properties") // without them it is not followed, but still recorded
	if match := repositoryProperty.FindStringSubmatch(properties); match != nil {
		a.repository = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(match[1])
	}
	return nil
}

// Watch calls show with the log, and with the recording as soon as it can be read: while it is made from JDK 14 on,
// and otherwise once it is over. It returns after Detach, which it calls itself if the JVM ends.
func (a *Attachment) Watch(show func(path string)) {
	if a.Log != "" {
		show(a.Log)
	}
	shown := false
	for {
		select {
		case <-a.left:
			if !shown && a.Recording != "" {
				show(a.Recording)
			}
			return
		case <-time.After(250 * time.Millisecond):
		}
		if !isRunning(a.pid) {
			_ = a.Detach() // every caller of Detach is told the same
		} else if !shown && hasFlushed(a.repository) {
			shown = true
			show(a.repository)
		}
	}
}

// IsLive reports whether there is anything to follow before the end.
func (a *Attachment) IsLive() bool { return a.Log != "" || a.repository != "" }

// hasFlushed reports whether a repository holds more than the header of its first chunk.
func hasFlushed(repository string) bool {
	const leastMetadata = 32 << 10
	chunks, _ := os.ReadDir(repository) // it may not be there yet
	for _, chunk := range chunks {
		info, err := chunk.Info()
		if err == nil && info.Size() > leastMetadata {
			return true
		}
	}
	return false
}

// Detach writes the recording out, and takes back all that Attach added. Later calls wait for the first.
func (a *Attachment) Detach() error {
	a.detaching.Do(func() {
		defer close(a.left)
		a.problemLeaving = a.takeBack()
		if a.problemLeaving == nil {
			a.scratch.remove()
		}
	})
	return a.problemLeaving
}

func (a *Attachment) takeBack() error {
	var problems []error
	// The ID of a process that has ended may be another's by now. A JVM that ends writes the recording by itself.
	isThere := func() bool { return isRunning(a.pid) && checkJVM(context.Background(), a.pid) == nil }
	if a.Recording != "" && isThere() {
		answer, err := a.tell("JFR.stop", "name="+a.name)
		if err == nil && !strings.Contains(answer, "Stopped recording") {
			err = errors.New(answer)
		}
		if err != nil && isThere() {
			problems = append(problems, fmt.Errorf("%w\nTo stop the recording, run: jcmd %d JFR.stop name=%s", err, a.pid, a.name))
		}
	}
	if a.Log != "" && isThere() {
		err := a.tellLog("what=all=off")
		if err != nil && isThere() {
			const advice = "%w\nTo stop the log, run: jcmd %d VM.log output=%s what=all=off"
			problems = append(problems, fmt.Errorf(advice, err, a.pid, a.logOutput))
		}
	}
	return errors.Join(problems...)
}

// Files returns, after Detach, those that hold anything. It removes the others.
func (a *Attachment) Files() []string {
	var files []string
	for _, file := range []string{a.Log, a.Recording} {
		if file != "" && !removeIfEmpty(file) {
			files = append(files, file)
		}
	}
	return files
}
