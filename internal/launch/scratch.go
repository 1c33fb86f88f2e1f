package launch

import (
	"fmt"
	"os"
	"path/filepath"
)

// scratch is a temporary folder with a plain path, made when it is first needed. It holds links to files whose own
// paths a runtime would refuse or misread, and settings.
type scratch struct{ folder string }

func (s *scratch) path(name string) (path string, err error) {
	if s.folder == "" {
		s.folder, err = os.MkdirTemp("", "fermata-run-")
		if err != nil {
			return "", err
		}
		err = os.Chmod(s.folder, 0o711) // a script may change user
	}
	return filepath.Join(s.folder, name), err
}

// plain returns a path to a file or folder that a runtime accepts: its own, or that of a link with the given name.
func (s *scratch) plain(target, name string, accepts func(path string) bool) (string, error) {
	if accepts(target) {
		return target, nil
	}
	link, err := s.path(name)
	if err == nil && !accepts(link) {
		err = fmt.Errorf("the temporary folder %s has too odd a name", s.folder)
	}
	if err != nil {
		return "", err
	}
	return link, os.Symlink(target, link)
}

func (s *scratch) remove() { _ = os.RemoveAll(s.folder) } // a folder that stays does no harm
