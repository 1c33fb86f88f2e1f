package cli

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCommands runs whole commands on the trace that FERMATA_BENCH_TRACE names, or on a demo.
func BenchmarkCommands(b *testing.B) {
	source := cmp.Or(os.Getenv("FERMATA_BENCH_TRACE"), demo("server.eventlog"))
	for _, line := range []string{"stats", "export a.png", "report a.html", "convert a.json"} {
		command, output, writes := strings.Cut(line, " ")
		b.Run(command, func(b *testing.B) {
			args := []string{command, source}
			if writes {
				args = append(args, "-o", filepath.Join(b.TempDir(), output))
			}
			for b.Loop() {
				if status := (Program{Stdout: io.Discard, Stderr: os.Stderr}).Run(b.Context(), args); status != 0 {
					b.Fatalf("exit status %d", status)
				}
			}
		})
	}
}
