package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	versionTimeout = 30 * time.Second
	javaSuffix     = ".gc.log"
)

// Releases up to 8 call themselves 1.x.
var javaVersion = regexp.MustCompile(`(?m)^\S+ version "(?:1\.)?(\d+)`)

// jdkTool is the program of that name that start scripts choose.
func jdkTool(name string) string {
	path, err := exec.LookPath(filepath.Join(os.Getenv("JAVA_HOME"), "bin", name))
	if os.Getenv("JAVA_HOME") == "" || err != nil {
		return name
	}
	return path
}

// withoutJavaOptions is the environment for a JVM of our own. The options in these variables are for the user's
// program: they may start an agent, or overwrite a log.
func withoutJavaOptions() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "JAVA_TOOL_OPTIONS" || name == "JDK_JAVA_OPTIONS" || name == "_JAVA_OPTIONS"
	})
}

func javaRelease(ctx context.Context, java string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	query := exec.CommandContext(ctx, java, "-version")
	query.Env = withoutJavaOptions()
	output, err := query.CombinedOutput()
	match := javaVersion.FindSubmatch(output)
	if match == nil {
		return 0, errors.Join(fmt.Errorf("%s -version does not tell its version", java), err)
	}
	return strconv.Atoi(string(match[1]))
}

func javaRecipe(ctx context.Context, request Request, java string) (recipe, error) {
	how := recipe{
		suffix:  javaSuffix,
		silent:  "The JVM did not start, or its own options turned logging off or sent it elsewhere.",
		flags:   func(log string) []string { return unifiedFlags(log, request.HeapMap) },
		accepts: jvmAccepts,
	}
	if request.Runtime == Java {
		how.variable, how.perJVM = "JAVA_TOOL_OPTIONS", true
		how.remark = "A JVM's log is shown from its first collection."
	}
	var err error
	how.javaRelease, err = javaRelease(ctx, java)
	if err != nil || how.javaRelease > 8 {
		return how, err
	}
	how.flags = func(log string) []string { return legacyFlags(log, request.HeapMap) }
	how.accepts = func(log string) bool { return jvmAccepts(log) && !oddInName.MatchString(filepath.Base(log)) }
	for _, arg := range request.Command[1:] {
		if log, found := strings.CutPrefix(arg, "-Xloggc:"); found {
			how.ownLog = log
		}
	}
	switch {
	case strings.Contains(how.ownLog, "%") || slices.Contains(request.Command, "-XX:+UseGCLogFileRotation"):
		err = errors.New("this JDK writes only one GC log, and the command has it choose the name: " +
			"leave out -Xloggc and -XX:+UseGCLogFileRotation, or start it yourself and use fermata FILE --follow")
	case how.ownLog != "" && request.Log != "":
		err = errors.New("this JDK writes only one GC log: give either -o or -Xloggc")
	}
	return how, err
}

// jvmAccepts is false of a path that a JVM would expand, or that cannot be quoted.
func jvmAccepts(log string) bool { return !strings.ContainsAny(log, `%"'`) }

func unifiedFlags(log string, heapMap bool) []string {
	selectors := "gc*,gc+age=trace,safepoint"
	if heapMap {
		selectors += ",gc+heap+region=trace,gc+region=trace,gc+liveness=trace"
	}
	// The quotes protect a colon in the path. A file count of 0 turns rotation off, so that the log is kept whole.
	return []string{"-Xlog:" + selectors + `:file="` + log + `":time,uptime,level,tags:filecount=0`}
}

func legacyFlags(log string, heapMap bool) []string {
	flags := []string{
		"-Xloggc:" + log, "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps",
		"-XX:+PrintGCApplicationStoppedTime", "-XX:+PrintTenuringDistribution",
	}
	if heapMap {
		flags = append(flags, "-XX:+UnlockDiagnosticVMOptions", "-XX:+G1PrintHeapRegions", "-XX:+G1PrintRegionLivenessInfo")
	}
	return flags
}
