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

// flightAccepts is strict, because jcmd and the JVM's options each split a path at other characters.
func flightAccepts(path string) bool {
	return !strings.ContainsAny(strings.TrimPrefix(path, filepath.VolumeName(path)), "%\"' \t\n,:=")
}

// prepareFlight returns the options of JFR.start and of -XX:StartFlightRecording. It leaves an empty recording that
// only its owner may read, since it will hold the JVM's arguments.
func (s *scratch) prepareFlight(name, recording string, environment bool) ([]string, error) {
	if err := createPrivate(recording); err != nil {
		return nil, err
	}
	destination, err := s.plain(recording, "link"+recordingSuffix, flightAccepts)
	options := []string{"name=" + name, "filename=" + destination, "dumponexit=true", "maxsize=2g", "settings=profile"}
	if err != nil || environment {
		return options, err
	}
	settings, err := s.path("settings.jfc")
	if err != nil {
		return nil, err
	}
	// Later settings override earlier ones.
	return append(options, "settings="+settings), os.WriteFile(settings, []byte(withoutSecrets), 0o600)
}

// addFlight has the JVM that is about to start make a recording beside its log.
func (p *Process) addFlight(command *exec.Cmd, how recipe, environment bool) error {
	if how.javaRelease == 0 || how.perJVM {
		return errors.New("--jfr needs java itself as the program; for a JVM that a script starts, use fermata attach")
	}
	recording, err := filepath.Abs(recordingBeside(p.log))
	if err != nil {
		return err
	}
	p.Recording = recording
	options, err := p.scratch.prepareFlight("fermata", recording, environment)
	flags := []string{"-XX:StartFlightRecording=" + strings.Join(options, ",")}
	if how.javaRelease >= 17 {
		flags = append(flags, "-Xlog:jfr+startup=off") // standard output is the program's own
	}
	command.Args = slices.Insert(command.Args, 1, flags...)
	return err
}

func (p *Process) dropEmptyRecording() {
	if removeIfEmpty(p.Recording) {
		p.Recording = ""
	}
}
