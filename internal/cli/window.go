package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"fermata/internal/config"
	"fermata/internal/headroom"
	"fermata/loaders"
)

// WindowRequest is what the command line asks of the window.
type WindowRequest struct {
	Sources  []loaders.Source
	Follow   bool
	Demo     string // the name of a bundled trace to open, if any
	Stdin    io.Reader
	Settings config.Settings // with --theme and --clock applied
	Shaping

	// Set by the command run.
	Logs   <-chan string // each is followed as it comes; closed when the program that writes them has ended
	Remark string        // something to tell the user while following
}

func (a *app) windowCommand() *cobra.Command {
	var request WindowRequest
	cmd := &cobra.Command{
		Use:   "fermata [SOURCE...]",
		Short: "See why a Haskell, Java or Go program stood still",
		Long: `Fermata shows where a program stopped, and why. With no command, it opens the window.
It reads GHC eventlogs and .hp files, HotSpot and OpenJ9 GC logs, Flight Recorder files,
Go execution traces, and TuningFork and GCSpy traces.

A SOURCE is a file (plain or compressed), a folder, a tar or zip file, - for standard
input, tcp://HOST:PORT, unix:PATH or gcspy://HOST:PORT. Its format is told by its content.`,
		Example: `  fermata program.eventlog
  fermata gc.log --follow
  fermata stats gc.log
  fermata export gc.log -o gc.png`,
		Args:                       notMistyped,
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, err := a.resolve(cmd.Context(), args...)
			if err != nil {
				return err
			}
			request.Sources = sources
			request.Stdin = a.Stdin
			request.Settings = a.settings
			headroom.Limit()
			return a.OpenWindow(cmd.Context(), request)
		},
	}
	cmd.Flags().BoolVarP(&request.Follow, "follow", "f", false, "keep reading as the source grows")
	cmd.Flags().StringVar(&request.Demo, "demo", "", "open the bundled trace `NAME`")
	request.pauseFlags(cmd)
	request.sceneFlags(cmd)
	return cmd
}

// notMistyped keeps a slip in a command's name from opening a window on a file that is not there.
func notMistyped(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == loaders.Stdin {
		return nil
	}
	if _, err := os.Stat(args[0]); err != nil {
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("there is no command or file called %q: did you mean %s?", args[0], near[0])
		}
	}
	return nil
}
