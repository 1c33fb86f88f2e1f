package main

import (
	"runtime/debug"
	"strings"
	"testing"

	"fermata/assets"
)

func TestEveryLinkedModuleHasItsLicenceNotice(t *testing.T) {
	build, known := debug.ReadBuildInfo()
	if !known || len(build.Deps) == 0 {
		t.Fatal("got no list of modules from the build, want those of go.mod")
	}
	for _, module := range build.Deps {
		if !strings.Contains(assets.Licences, "======== "+module.Path+": ") {
			t.Errorf("got no notice for %s, want one: run make licences", module.Path)
		}
	}
}
