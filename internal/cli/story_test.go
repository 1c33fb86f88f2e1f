package cli

import (
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestOnlyCompareKeepsALogAndItsRecordingApart(t *testing.T) {
	log, recording := corpus.Testdata("jfr/serial.log.gz"), corpus.Testdata("jfr/serial.jfr.gz")
	mustHold(t, succeed(t, "stats", log, recording), "serial.log.gz + serial.jfr.gz")
	mustHold(t, succeed(t, "compare", log, recording), "Before serial.log.gz ·", "After serial.jfr.gz ·")
}
