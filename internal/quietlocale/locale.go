// Package quietlocale keeps Fyne from logging an error under a locale with no language, such as LANG=C.UTF-8.
//
// Fyne reads the locale while its packages are initialised, before main. Go initialises packages in the order of their
// import paths once their own imports are done, so this one imports only os, and its path sorts before Fyne's.
package quietlocale

import "os"

func init() {
	for _, name := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		value := os.Getenv(name)
		if len(value) > 2 && value[:2] == "C." && os.Getenv("LANGUAGE") == "" {
			_ = os.Setenv("LANGUAGE", "en") // at worst, the line is logged
			changed = true
		}
		if value != "" {
			return
		}
	}
}

var changed bool

// Restore undoes the change, so that programs started by Fermata get the user's own environment.
func Restore() {
	if changed {
		_ = os.Unsetenv("LANGUAGE")
	}
}
