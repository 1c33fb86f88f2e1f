// Requests ask a child process through a pipe, and it is slow. In shape "quick" it answers at once.
// In both, a second child is read in the background and seldom has news.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"time"
)

type child struct {
	questions io.Writer
	answers   *bufio.Reader
}

func startChild(script string) child {
	command := exec.Command("sh", "-c", script)
	in, err := command.StdinPipe()
	check(err)
	out, err := command.StdoutPipe()
	check(err)
	check(command.Start())
	return child{in, bufio.NewReader(out)}
}

func geocodeAddress(geocoder child) {
	_, err := fmt.Fprintln(geocoder.questions, "1 High Street")
	check(err)
	_, err = geocoder.answers.ReadString('\n')
	check(err)
}

func followNews(news child) {
	_, err := io.Copy(io.Discard, news.answers)
	check(err)
}

func run() {
	go followNews(startChild("sleep 0.7; echo maps updated; read end"))
	script := "while read address; do sleep 0.12; echo 51,0; done"
	if shape("quick") {
		script = "while read address; do echo 51,0; done"
	}
	geocoder := startChild(script)
	serve(1, 20, 30*time.Millisecond, func() {
		compute(8_000_000)
		geocodeAddress(geocoder)
	})
}
