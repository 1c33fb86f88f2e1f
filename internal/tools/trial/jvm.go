package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// jvm records GC logs of Java programs.
type jvm struct{}

func homeVariable(c trialCase) string { return fmt.Sprintf("JAVA%d_HOME", c.JDK) }

// jdkTool finds a program in the case's JDK, or on PATH if the case names none.
func jdkTool(c trialCase, name string) string {
	if c.JDK == 0 {
		return name
	}
	return filepath.Join(os.Getenv(homeVariable(c)), "bin", name)
}

func (jvm) missing(c trialCase) string {
	if c.JDK != 0 && os.Getenv(homeVariable(c)) == "" {
		return homeVariable(c)
	}
	return firstMissing(jdkTool(c, "javac"))
}

func (jvm) suffix() string { return ".log" }

func (jvm) build(ctx context.Context, c trialCase, at folders) error {
	return compile(ctx, jdkTool(c, "javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", at.build,
		filepath.Join(at.common, "Work.java"), filepath.Join(at.source, c.Program+".java"))
}

func (jvm) command(c trialCase, at folders, recording string, flags []string) []string {
	// Safepoints also go to the output, so that there is an account of them whatever the recording holds.
	logging := []string{"-Xlog:" + cmp.Or(c.Log, "gc*,safepoint") + ":file=" + recording, "-Xlog:safepoint"}
	if c.JDK == 8 {
		logging = []string{"-Xloggc:" + recording, "-XX:+PrintGCDetails", "-XX:+PrintGCApplicationStoppedTime"}
	}
	return slices.Concat([]string{jdkTool(c, "java")}, logging, flags, []string{"-cp", at.build, c.Program})
}

func (jvm) digest(context.Context, string) (string, error) { return "", nil }

func (jvm) account(r recording) account {
	text := r.output
	if !strings.Contains(text, "[safepoint") {
		text = r.content
	}
	stops := slices.Concat(
		durations(`threads were stopped: ([\d.]+) seconds`, text, time.Second),
		durations(`Safepoint ".* Total: (\d+) ns`, text, time.Nanosecond))
	return newAccount(stops, durations(`uptime: (\d+) ms`, r.output, time.Millisecond))
}

// collections counts cycles under ZGC and Shenandoah, which pause several times in each.
func (jvm) collections(r recording, s stats) int {
	if !matches(`Using (The Z|Shenandoah|legacy single)`, r.content) {
		return s.Pauses.Count
	}
	cycles := regexp.MustCompile(`GC\(\d+\)`).FindAllString(r.content, -1)
	slices.Sort(cycles)
	return len(slices.Compact(cycles))
}
