package launch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const recordingSuffix = ".jfr"

// withoutSecrets turns off the events that hold the environment, the properties and other programs' command lines.
const withoutSecrets = `<?xml version="1.0" encoding="UTF-8"?>
<configuration version="2.0" label="Fermata">
  <event name="jdk.InitialEnvironmentVariable"><setting name="enabled">false</setting></event>
  <event name="jdk.InitialSystemProperty"><setting name="enabled">false</setting></event>
  <event name="jdk.InitialSecurityProperty"><setting name="enabled">false</setting></event>
  <event name="jdk.SystemProcess"><setting name="enabled">false</setting></event>
  <event name="jdk.ProcessStart"><setting name="enabled">false</setting></event>
</configuration>
`

// flight is what a JVM needs to make a Flight Recorder file. A private folder holds its settings and a link to the
// file, because jcmd and the JVM's options each split a path at other characters.
type flight struct {
	folder      string
	environment bool
}

// newFlight leaves an empty recording that only its owner may read, since it will hold the JVM's arguments.
func newFlight(recording string, environment bool) (*flight, error) {
	folder, err := os.MkdirTemp("", "fermata-flight-")
	if err != nil {
		return nil, err
	}
	f := &flight{folder, environment}
	err = createPrivate(recording)
	if err == nil {
		err = os.WriteFile(f.path("settings.jfc"), []byte(withoutSecrets), 0o600)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *flight) path(name string) string { return filepath.Join(f.folder, name) }

// plain returns a path to a file that a JVM cannot misread: its own, or that of a link to it.
func (f *flight) plain(file string) (string, error) {
	if !strings.ContainsAny(strings.TrimPrefix(file, filepath.VolumeName(file)), "%\"' \t\n,:=") {
		return file, nil
	}
	link := f.path("link" + filepath.Ext(file))
	return link, os.Symlink(file, link)
}

// options are those of JFR.start and of -XX:StartFlightRecording. Later settings override earlier ones.
func (f *flight) options(name, destination string) []string {
	options := []string{"name=" + name, "filename=" + destination, "dumponexit=true", "maxsize=2g", "settings=profile"}
	if !f.environment {
		options = append(options, "settings="+f.path("settings.jfc"))
	}
	return options
}

func (f *flight) close() { _ = os.RemoveAll(f.folder) } // a folder that stays does no harm

// addFlight has the JVM that is about to start make a recording beside its log.
func (p *Process) addFlight(command *exec.Cmd, how recipe, environment bool) (err error) {
	if how.javaRelease == 0 || how.perJVM {
		return errors.New("--jfr needs java itself as the program; for a JVM that a script starts, use fermata attach")
	}
	recording, err := filepath.Abs(recordingBeside(p.log))
	if err != nil {
		return err
	}
	p.flight, err = newFlight(recording, environment)
	if err != nil {
		return err
	}
	p.Recording = recording
	destination, err := p.flight.plain(recording)
	if err != nil {
		p.endFlight()
		return err
	}
	flags := []string{"-XX:StartFlightRecording=" + strings.Join(p.flight.options("fermata", destination), ",")}
	if how.javaRelease >= 17 {
		flags = append(flags, "-Xlog:jfr+startup=off") // standard output is the program's own
	}
	command.Args = slices.Insert(command.Args, 1, flags...)
	return nil
}

func (p *Process) endFlight() {
	if p.flight == nil {
		return
	}
	p.flight.close()
	if removeIfEmpty(p.Recording) {
		p.Recording = ""
	}
}
