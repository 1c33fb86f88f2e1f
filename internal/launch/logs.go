package launch

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"fermata/internal/outfile"
	"fermata/loaders/secret"
)

// createLog leaves an empty file, so that a folder that cannot be written to shows before the program starts, and
// so that nothing older is taken for its trace. The path is absolute because a script may change folder.
func createLog(request Request, program, suffix string) (string, error) {
	name := request.Log
	if name == "" {
		name = fmt.Sprintf("run-%s-%d%s", time.Now().Format("20060102-150405"), os.Getpid(), suffix)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	inputs := outfile.Inputs{Paths: append([]string{program}, request.Command[1:]...)}
	inputs.Secret = !slices.Equal(secret.Policy{}.Arguments(request.Command), request.Command) // a log may repeat them
	return path, outfile.Write(name, inputs, func(io.Writer) error { return nil })
}

// oddInName matches what JDK 8 refuses in the name of a log.
var oddInName = regexp.MustCompile(`[^-\w.]`)

// jvmLogs is the logs of all the JVMs that a script starts. Each has its process ID in its name, since a JVM empties
// the log that it is given.
type jvmLogs struct {
	folder, prefix, suffix string
	earlier                map[string]time.Time // when each log of an earlier run was last written
}

func jvmLogsBeside(log string) *jvmLogs {
	name := oddInName.ReplaceAllString(filepath.Base(log), "_")
	logs := &jvmLogs{folder: filepath.Dir(log), suffix: filepath.Ext(name), earlier: map[string]time.Time{}}
	if strings.HasSuffix(name, javaSuffix) {
		logs.suffix = javaSuffix
	}
	logs.prefix = strings.TrimSuffix(name, logs.suffix) + "-jvm-"
	for _, info := range logs.list() {
		logs.earlier[info.Name()] = info.ModTime()
	}
	return logs
}

// pattern is the name to give to the JVMs.
func (l *jvmLogs) pattern() string { return l.prefix + "%p" + l.suffix }

// list returns those that have been written so far, the largest first.
func (l *jvmLogs) list() (logs []os.FileInfo) {
	entries, _ := os.ReadDir(l.folder) // without the folder there are none
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), l.prefix) || !strings.HasSuffix(entry.Name(), l.suffix) {
			continue
		}
		info, err := entry.Info()
		if err == nil && info.Size() > 0 && !info.ModTime().Equal(l.earlier[info.Name()]) {
			logs = append(logs, info)
		}
	}
	slices.SortStableFunc(logs, func(a, b os.FileInfo) int { return cmp.Compare(b.Size(), a.Size()) })
	return logs
}

// sorted parts the logs that matter from those of JVMs that never collected, such as a bare java -version.
// Once the script has ended, the largest log matters if no other does.
func (l *jvmLogs) sorted(ended bool) (shown, idle []string) {
	for _, info := range l.list() {
		path := filepath.Join(l.folder, info.Name())
		if hasCollection(path) {
			shown = append(shown, path)
		} else {
			idle = append(idle, path)
		}
	}
	if ended && len(shown) == 0 && len(idle) > 0 {
		return idle[:1], idle[1:]
	}
	return shown, idle
}

// hasCollection looks for the first one in a log with Fermata's own flags. A long log matters whatever it holds.
func hasCollection(path string) bool {
	const longLog = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read

	start, _ := io.ReadAll(io.LimitReader(file, longLog)) // what was read tells
	holds := func(sign string) bool { return bytes.Contains(start, []byte(sign)) }
	return len(start) == longLog || holds(" GC(0) ") || holds("[GC ") || holds("[Full GC ")
}

// Watch calls show with each log that is worth following, as soon as it is. It returns when the program has ended,
// or stop is closed.
func (p *Process) Watch(stop <-chan struct{}, show func(log string)) {
	if p.jvms == nil {
		show(p.log)
		select {
		case <-stop:
		case <-p.ended:
			if p.Recording != "" {
				show(p.Recording)
			}
		}
		return
	}
	seen := map[string]bool{}
	for ended := false; !ended; {
		select {
		case <-stop:
			return
		case <-p.ended:
			ended = true
		case <-time.After(250 * time.Millisecond):
		}
		logs, _ := p.jvms.sorted(ended)
		for _, log := range logs {
			if !seen[log] {
				seen[log] = true
				show(log)
			}
		}
	}
}

// Logs returns, after the end, the logs that matter and the others. The first has the name that was asked for.
// An empty log is removed.
func (p *Process) Logs() (shown, idle []string) {
	if p.jvms != nil {
		shown, idle = p.jvms.sorted(true)
	}
	if len(shown) > 0 && os.Rename(shown[0], p.realLog()) == nil {
		shown[0] = p.log
	}
	if removeIfEmpty(p.log) || p.jvms != nil {
		return shown, idle
	}
	return []string{p.log}, nil
}

// realLog is where the log's name leads, if that is a link.
func (p *Process) realLog() string {
	target, _ := filepath.EvalSymlinks(p.log) // if the file is gone, its name will do
	return cmp.Or(target, p.log)
}

// removeIfEmpty reports whether there is no such file now.
func removeIfEmpty(path string) bool {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		_ = os.Remove(path) // an empty file does no harm
		return true
	}
	return err != nil
}
