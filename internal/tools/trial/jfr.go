package main

import "slices"

// jfr makes flight recordings of Java programs. All else is as for their GC logs.
type jfr struct{ jvm }

func (jfr) suffix() string { return ".jfr" }

func (jfr) command(c trialCase, at folders, recording string, flags []string) []string {
	options := []string{"-XX:StartFlightRecording=settings=profile,filename=" + recording, "-Xlog:safepoint"}
	return slices.Concat([]string{jdkTool(c, "java")}, options, flags, []string{"-cp", at.build, c.Program})
}
