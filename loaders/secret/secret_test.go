package secret

import (
	"slices"
	"strings"
	"testing"
)

// marked writes the marker as "#", to keep the tables short.
func marked(text string) string { return strings.ReplaceAll(text, Withheld, "#") }

func TestArguments(t *testing.T) {
	for arguments, want := range map[string]string{
		"--password=x|in.txt":                    "--password=#|in.txt",
		"--password|two words|in.txt":            "--password|#|in.txt",
		"-token|-dashed|--api-key|--verbose":     "-token|#|--api-key|--verbose",
		"--dbPassword=a b|apikey=x|storepass=x":  "--dbPassword=#|apikey=#|storepass=#",
		"-p|x|-p|123456|-p|80:8080|-p|./mods":    "-p|#|-p|#|-p|80:8080|-p|./mods",
		"-Dany=x|REGION=x":                       "-Dany=#|REGION=#",
		"postgres://u:p@ss/w@db/x":               "postgres://#@db/x",
		"--url=https://h/p?sig=x&a=b":            "--url=https://h/p?#",
		"https://h/p?to=a@b&code=x":              "https://#",
		"https://token:x@h/p":                    "https://#",
		"jdbc:sqlserver://h;user=a;password=x y": "jdbc:sqlserver://h;#",
		"jdbc:oracle:thin:scott/tiger@h:1521":    "jdbc:oracle:#@h:1521",
		"--db=root:x@tcp(h)/d":                   "--db=#@tcp(h)/d",
		"-u|admin:x|-u|admin":                    "-u|#|-u|admin",
		"-H|Authorization: Basic x":              "-H|Authorization:#",
		"-c|psql --password x y -v":              "-c|psql --password # -v",
		`{"user":"a","secret":"x"}`:              `{"user":"a","secret":#`,
		"host=db password=x":                     "host=db password=#",
	} {
		split := strings.Split(arguments, "|")
		if got := marked(strings.Join(Policy{}.Arguments(split), "|")); got != want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
		if got := (Policy{Reveal: true}).Arguments(split); !slices.Equal(got, split) {
			t.Errorf("revealed: got %q, want %q", got, split)
		}
	}
}

func TestLines(t *testing.T) {
	for line, want := range map[string]string{
		"NOTE: Picked up JDK_JAVA_OPTIONS: -Xmx1g x":          "NOTE: Picked up JDK_JAVA_OPTIONS: #",
		"jvm_args: -Dq=two words -Xmx64m -javaagent:a.jar=x":  "jvm_args: -Dq=# -Xmx64m -javaagent:a.jar=#",
		"-XX:OnError=java -Xmx1g Mail --to x -XX:+UseG1GC":    "-XX:OnError=# -Xmx1g -XX:+UseG1GC",
		"-XX:OnError=KEY=x;run -XX:HeapDumpPath=/x -XX:A=1":   "-XX:OnError=# -XX:HeapDumpPath=# -XX:A=1",
		"-agentlib:jdwp=address=x -Xrunjdwp:address=x":        "-agentlib:jdwp=# -Xrunjdwp:address=#",
		`running "java -Dtoken=x"`:                            `running "java -Dtoken=#`,
		"java_command: Main --password two words --port 80":   "java_command: Main --password # --port 80",
		`start --secret="a --b c" --port 80`:                  "start --secret=# --port 80",
		"[0.1s][info][os] PATH=/a b -Xmx1g":                   "[0.1s][info][os] PATH=#",
		"java_command: Main -p x +RTS -p -hc":                 "java_command: Main -p # +RTS -p -hc",
		"[0.1s]HOME=/a":                                       "[0.1s]HOME=#",
		"npm_config_registry=x":                               "npm_config_registry=#",
		"connecting to amqp://u:x@h/v now":                    "connecting to amqp://#@h/v now",
		`{"password": "x y"}`:                                 `{"password": #`,
		"db.password = x":                                     "db.password #",
		"JAVA_OPTS=-Dx=y, as Picked up JAVA_TOOL_OPTIONS: -D": "JAVA_OPTS=# #",
	} {
		if got := marked(Policy{}.Line(line)); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestHarmlessTextStays(t *testing.T) {
	for _, line := range []string{
		"./prog --keyboard us --monkey=3 --key-file k.pem --max-tokens 5 --no-password in.txt +RTS -A8m -olx -RTS",
		`--author=me n=5 keys.txt C:\data\in.txt me@example.org https://example.org/a/b --bypass x`,
		"-Xmx1g -XX:MaxRAMPercentage=75.0 -XX:G1HeapRegionSize=4m -XX:-UseKey -XX:ShenandoahGCMode=generational ",
		"-Xlog:gc*=debug:file=/logs/GC.log:time:filecount=5 -Dfile.encoding=UTF-8 -XX:HeapBaseMinAddress=0x1f0",
		"[1.0s][info][gc,cpu] GC(0) User=0.01s Sys=0.00s Real=0.00s",
		"GC(0) Heap Regions: E=young(eden), HS=humongous(starts), TAMS=top-at-mark-start",
		"  [Times: user=0.01 sys=0.00, real=0.00 secs]",
	} {
		if got := (Policy{}).Line(line); got != line {
			t.Errorf("got %s, want %s", got, line)
		}
		want := strings.Fields(line)
		if got := (Policy{}).Arguments(want); !slices.Equal(got, want) && !strings.Contains(line, regionLegend) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzNothingBeforeAPasswordLetsItThrough(f *testing.F) {
	f.Add("-XX:OnError=a 'b jdbc:x://u@h?")
	f.Fuzz(func(t *testing.T, before string) {
		const planted = "hunter2"
		if strings.Contains(before, planted) {
			t.Skip()
		}
		line := Policy{}.Line(before + " --password=" + planted)
		arguments := Policy{}.Arguments([]string{before, "--password", planted})
		if strings.Contains(line, planted) || slices.Contains(arguments, planted) {
			t.Errorf("got %q and %q, want no %s", line, arguments, planted)
		}
	})
}
