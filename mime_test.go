package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// installTypes returns a function that tells the type of one with some name and content.
func installTypes(t *testing.T) func(name, content string) string {
	for _, program := range []string{"update-mime-database", "gio"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("needs %s", program)
		}
	}
	share := t.TempDir()
	t.Setenv("XDG_DATA_HOME", share)
	database := filepath.Join(share, "mime")
	if err := os.CopyFS(filepath.Join(database, "packages"), os.DirFS("internal/tools/scripts/linux")); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("update-mime-database", database).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return func(name, content string) string {
		path := filepath.Join(share, name)
		err := os.WriteFile(path, []byte(content), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		got, err := exec.Command("gio", "info", "-a", "standard::content-type", path).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, got)
		}
		return string(got)
	}
}

func TestTheDesktopTellsHeapProfilesFromHeaders(t *testing.T) {
	typeOf := installTypes(t)
	for content, want := range map[string]bool{"JOB \"Main\"\nDATE \"today\"\n": true, "#include <vector>\n": false} {
		if got := typeOf("Main.hp", content); strings.Contains(got, "text/x-ghc-heap-profile") != want {
			t.Errorf("%q: got %s, want a heap profile: %v", content, got, want)
		}
	}
}

func TestTheDesktopKnowsRecordings(t *testing.T) {
	if got := installTypes(t)("shop.jfr", "FLR\x00"); !strings.Contains(got, "application/x-jfr") {
		t.Errorf("got %s, want application/x-jfr", got)
	}
}

func TestTheDesktopKnowsGCLogsAmongOtherTypes(t *testing.T) {
	typeOf := installTypes(t)
	const unified, legacy, other = "[0.1s][info][gc] Using G1\n", "Memory: 4k page\nCommandLine flags: -XX:+PrintGC\n", "hello\n"
	const openJ9 = "<?xml version=\"1.0\" ?>\n\n<verbosegc version=\"1\">\n"
	for name, content := range map[string]string{
		"gc.log": unified, "gc-2027.log": unified, "gc-2028.log": legacy, "gc.log.3": unified, "app-gc.log.12": legacy,
		"run-20270102-120000-12.gc.log": unified, "gcc.log": other, "server.log": other,
		"verbosegc.001.log": openJ9, "verbosegc.12.txt.001": openJ9,
	} {
		got := typeOf(name, content)
		if want := content != other; strings.Contains(got, "text/x-jvm-gc-log") != want {
			t.Errorf("%s: got %s, want a GC log: %v", name, got, want)
		}
	}
}
