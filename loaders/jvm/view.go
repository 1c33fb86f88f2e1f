package jvm

import "fermata/loaders/hotspot"

// GCView implements hotspot.Viewer.
func (l *logText) GCView() *hotspot.View { return l.view }
