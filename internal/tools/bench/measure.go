//go:build linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"fermata/model"
)

type measurement struct {
	wall model.Time
	peak int64 // resident bytes; Linux never reports less than this program's own
}

func (m measurement) String() string { return m.wall.String() + ", " + model.Bytes(m.peak).String() }

func measured(state *os.ProcessState, wall time.Duration) measurement {
	return measurement{model.Time(wall), state.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

func require(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w for want of %s", errMissing, program)
		}
	}
	return nil
}

// median runs a program with its output discarded, and returns the run with the median time.
func median(ctx context.Context, runs int, program string, args ...string) (measurement, error) {
	if err := require(program); err != nil {
		return measurement{}, err
	}
	all := make([]measurement, runs)
	for i := range all {
		var complaint strings.Builder
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8") // ghc-events dies of other locales
		cmd.Stderr = &complaint
		started := time.Now()
		// Status 1 is a verdict, reached by doing the whole job.
		if err := cmd.Run(); err != nil && (cmd.ProcessState.ExitCode() != 1 || complaint.Len() > 0) {
			return measurement{}, fmt.Errorf("%w: %.300s", err, &complaint)
		}
		all[i] = measured(cmd.ProcessState, time.Since(started))
	}
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	return all[len(all)/2], nil
}

// untilIdle times a program with a window, on a display of its own, until it stops using the processor.
func untilIdle(ctx context.Context, program string, args ...string) (measurement, error) {
	if err := require(program, "Xvfb"); err != nil {
		return measurement{}, err
	}
	display, closeDisplay, err := startDisplay(ctx)
	if err != nil {
		return measurement{}, err
	}
	defer closeDisplay()
	settings, err := os.MkdirTemp("", "bench-settings") // so that the user's own are neither read nor changed
	if err != nil {
		return measurement{}, err
	}
	defer func() { _ = os.RemoveAll(settings) }()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "DISPLAY="+display, "NO_AT_BRIDGE=1", "XDG_CONFIG_HOME="+settings)
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return measurement{}, err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // how it ended is in ProcessState
		close(ended)
	}()
	busy := lastBusy(cmd.Process.Pid)
	select {
	case <-ended:
		return measurement{}, fmt.Errorf("it ended by itself: %s", cmd.ProcessState)
	default:
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	<-ended
	return measured(cmd.ProcessState, busy.Sub(started)), nil
}

// lastBusy waits until a process has been idle for a while, and returns when it last worked.
func lastBusy(pid int) time.Time {
	const interval, busyTicks, quiet = 100 * time.Millisecond, 2, 2 * time.Second // a tick is 10 ms
	busy := time.Now()
	for before := 0; time.Since(busy) < quiet; {
		time.Sleep(interval)
		now := processorTicks(pid)
		if now-before >= busyTicks {
			busy = time.Now()
		}
		before = now
	}
	return busy
}

func processorTicks(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // a process that is gone is idle
	var user, system int
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return user + system
}

func startDisplay(ctx context.Context) (display string, stop func(), err error) {
	server := exec.CommandContext(ctx, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1080x24")
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	out, err := server.StdoutPipe()
	err = errors.Join(err, server.Start())
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = server.Cancel()
		_ = server.Wait()
	}
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		stop()
		return "", nil, fmt.Errorf("starting Xvfb: %w", err)
	}
	return ":" + strings.TrimSpace(number), stop, nil
}
