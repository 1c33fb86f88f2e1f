package cli

import (
	"os"
	"testing"
)

func TestAPipeWithoutAReaderCountsAsClosed(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	_ = reader.Close()
	if _, err := writer.WriteString("x"); !closedPipe(err) {
		t.Errorf("got %v, want a closed pipe", err)
	}
}
