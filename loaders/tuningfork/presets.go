package tuningfork

import (
	"strings"

	"fermata/model"
)

// presets offers the figures that the trace defines in its properties, with those of their streams that exist.
func (f *feed) presets() []model.Preset {
	views := map[string]string{"Oscilloscope": "oscilloscope", "Histogram": "histogram", "Pie Chart": "pie", "Time Series": "timeline"}
	var presets []model.Preset
	var roles map[string]role
	for _, property := range f.properties {
		rest, isFigure := strings.CutPrefix(property.key, figurePrefix)
		kind, title, _ := strings.Cut(rest, ":")
		if !isFigure || views[kind] == "" {
			continue
		}
		if roles == nil {
			roles = f.types.rolesBySubject()
		}
		preset := model.Preset{Title: title, View: views[kind]}
		var timers []string
		for name := range strings.SplitSeq(property.value, ",") {
			if roles[name]&roleStop != 0 {
				timers, preset.Tracks = append(timers, name), append(preset.Tracks, "spans:"+name)
			} else if roles[name]&rolePoint != 0 {
				preset.Tracks = append(preset.Tracks, valueID(name))
			}
		}
		// Only the timeline draws values, so it stands in for a figure that has no timers.
		if len(timers) == 0 {
			preset.View = "timeline"
		}
		if preset.View != "timeline" {
			preset.Tracks, preset.Set = nil, map[string]string{"of": strings.Join(timers, ",")}
		}
		if len(timers)+len(preset.Tracks) > 0 {
			presets = append(presets, preset)
		}
	}
	return presets
}

func (t *typeTable) rolesBySubject() map[string]role {
	roles := map[string]role{}
	for _, kind := range t.list {
		roles[kind.subject] |= kind.role
	}
	return roles
}
