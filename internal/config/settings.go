// Package config reads the user's settings and keeps what the window remembers between runs.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fermata/internal/outfile"
	"fermata/loaders/secret"
	"fermata/model"
	"fermata/timeline/scenes"
)

const (
	settingsFile    = "config.toml"
	thresholdPrefix = "FERMATA_THRESHOLDS_"
)

// Settings come from flags, then FERMATA_* variables, then config.toml.
type Settings struct {
	Theme      string // system, light, dark or mono
	Clock      string // auto, elapsed, uptime or wall
	Zone       string // of the wall clock, as ParseZone reads it
	Width      int    // of exported pictures
	Height     int    // of exported pictures; zero fits the tracks
	Scale      float64
	Thresholds model.Thresholds
	Folder     Folder `mapstructure:"-"`
	// Secrets is set by --environment alone, so that no file or variable lets them through unasked.
	Secrets secret.Policy `mapstructure:"-"`
}

// Times reads the clock and the zone. To name a zone is to ask for the wall clock, unless a clock is named too.
func (s Settings) Times() (scenes.Clock, *time.Location, error) {
	clock, badClock := scenes.ParseClock(s.Clock)
	zone, badZone := ParseZone(s.Zone)
	if clock == scenes.Auto && zone != nil {
		clock = scenes.Wall
	}
	return clock, zone, errors.Join(badClock, badZone)
}

// Folder is where settings and remembered things are kept. It is empty for a user with no home.
type Folder string

// Load reads the settings. Flags that have a setting's name override it; flags may be nil.
func Load(flags *pflag.FlagSet) (Settings, error) {
	var settings Settings
	if base, err := os.UserConfigDir(); err == nil {
		settings.Folder = Folder(filepath.Join(base, "fermata"))
	}
	text, err := settings.Folder.readSettings()
	if err != nil {
		return settings, err
	}
	v, err := parse(text)
	if err != nil {
		return settings, fmt.Errorf("%s: %w", settings.Folder.path(settingsFile), err)
	}
	v.SetEnvPrefix("fermata")
	v.SetEnvKeyReplacer(strings.NewReplacer(".", "_"))
	v.AutomaticEnv()
	defaults := map[string]string{
		"theme": "system", "clock": "auto", "zone": LogZone, "width": "1600", "height": "0", "scale": "1",
	}
	for key, value := range defaults {
		v.SetDefault(key, value)
		if flags != nil && flags.Changed(key) {
			v.Set(key, flags.Lookup(key).Value.String())
		}
	}
	for _, variable := range os.Environ() { // viper only looks for the variables of keys that it has heard of
		if rest, is := strings.CutPrefix(variable, thresholdPrefix); is {
			name, value, _ := strings.Cut(rest, "=")
			v.Set("thresholds."+strings.ToLower(name), value)
		}
	}
	if err := v.Unmarshal(&settings); err != nil {
		return settings, fmt.Errorf("settings: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return settings, nil
}

func parse(text []byte) (*viper.Viper, error) {
	v := viper.New()
	v.SetConfigType("toml")
	return v, v.ReadConfig(bytes.NewReader(text))
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// read gives nothing, and no error, for a file that is not there.
func (f Folder) read(name string) ([]byte, error) {
	if f == "" {
		return nil, nil
	}
	data, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (f Folder) write(name string, data []byte) error {
	if f == "" {
		return errors.New("there is no config folder to save settings in: set HOME or XDG_CONFIG_HOME")
	}
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o700); err != nil {
		return err
	}
	outfile.Sweep(filepath.Dir(f.path(name)))
	return outfile.Write(f.path(name), outfile.Inputs{}, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (f Folder) readSettings() ([]byte, error) {
	data, err := f.read(settingsFile)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Set stores one top-level setting. It edits that line alone, because viper's own writer would drop the user's comments.
func (f Folder) Set(key, value string) error {
	text, err := f.readSettings()
	if err != nil {
		return err
	}
	quoted := []byte(strconv.Quote(value))
	old := regexp.MustCompile(`(?im)^[ \t]*["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*=[ \t]*("[^"\n]*"|'[^'\n]*')`)
	if at := old.FindSubmatchIndex(text); at != nil {
		text = slices.Concat(text[:at[2]], quoted, text[at[3]:])
	} else {
		text = slices.Concat([]byte(key+" = "), quoted, []byte("\n"), text)
	}
	if v, err := parse(text); err != nil || v.GetString(key) != value {
		return fmt.Errorf("cannot set %s in %s: edit the file by hand", key, f.path(settingsFile))
	}
	return f.write(settingsFile, text)
}
