package rules

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/loaders/hotspot"
)

// everySetting has a value for each setting of JDK 8 and later.
var everySetting = map[setting]string{
	maxHeap: "128m", initialHeap: "128m", youngSize: "40m", fixedSpaces: "", pauseGoal: "100", regionSize: "2m",
	markingStart: "55", fixedMarkingStart: "", ignoreExplicit: "", concurrentExplicit: "", metaspaceStart: "256m",
	metaspaceLimit: "512m", classSpaceLimit: "256m", scavengeFirst: "", precleanTime: "50", loopSafepoints: "",
	loopStrips: "1000", noPacing: "",
}

// findJava returns the java of a release from JAVA8_HOME and its like, or from PATH.
func findJava(t *testing.T, release string) string {
	java := "java"
	if home := os.Getenv("JAVA" + release + "_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	version, _ := exec.CommandContext(t.Context(), java, "-version").CombinedOutput() // empty if there is no java
	if !regexp.MustCompile(`version "(1\.)?` + release + `\b`).Match(version) {
		t.Skipf("JAVA%s_HOME is not set", release)
	}
	return java
}

func TestRealJVMsTakeEveryFlagThatIsAdvised(t *testing.T) {
	collectors := map[hotspot.Collector]string{
		hotspot.G1: "G1", hotspot.Serial: "Serial", hotspot.Parallel: "Parallel", hotspot.CMS: "ConcMarkSweep",
		hotspot.ZGC: "Z", hotspot.Shenandoah: "Shenandoah",
	}
	for _, release := range []int{8, 11, 17, 21, 25} {
		t.Run("JDK"+strconv.Itoa(release), func(t *testing.T) {
			java := findJava(t, strconv.Itoa(release))
			for collector, name := range collectors {
				own := []string{"-XX:+Use" + name + "GC", "-Xms32m", "-Xmx64m", "-XX:MaxMetaspaceSize=32m"}
				before, err := exec.CommandContext(t.Context(), java,
					append(slices.Clone(own), "-version")...).CombinedOutput()
				if err != nil || strings.Contains(string(before), "Ignoring option") {
					continue // this JDK lacks the collector
				}
				f := facts{run: &hotspot.Run{Collector: collector, LatestRelease: release}}
				for s, value := range everySetting {
					own = append(own, f.flag(s, value)...)
				}
				after, err := exec.CommandContext(t.Context(), java, append(own, "-version")...).CombinedOutput()
				if err != nil || string(after) != string(before) {
					t.Errorf("%v: got %q (%v), want %q", own, after, err, before)
				}
			}
		})
	}
}

func TestFlagsFollowTheRelease(t *testing.T) {
	run := &hotspot.Run{Collector: hotspot.G1}
	run.AddFact(hotspot.FactVersion, "27+35")
	run.NoteFlags("-XX:-G1UseAdaptiveIHOP")
	f := facts{run: run}
	got := slices.Concat(f.flag(markingStart, "40"), f.flag(fixedMarkingStart, ""), f.flag(scavengeFirst, ""))
	if want := []string{"-XX:G1IHOP=40"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
