package model_test

import (
	"testing"

	"fermata/model"
)

func TestAForecastClaimsNoPrecisionThatItLacks(t *testing.T) {
	for want, forecast := range map[string]model.Forecast{
		"about 24 collections instead of 378, and perhaps 5 to 10% of the time in GC instead of 40.0%": {
			Collections: 24, GCShare: 0.048, CollectionsNow: 378, GCShareNow: 0.4,
		},
		"about 1,200 collections instead of 9,000, and perhaps 1% or less of the time in GC instead of 40.0%": {
			Collections: 1234, GCShare: 0.001, CollectionsNow: 9000, GCShareNow: 0.4,
		},
		"about 8 collections instead of 255, and perhaps as little as 20% of the time in GC instead of 40.0%": {
			Collections: 8, GCShare: 0.23, CollectionsNow: 255, GCShareNow: 0.4,
		},
		"one collection or none instead of 14": {GCShare: 0.39, CollectionsNow: 14, GCShareNow: 0.4},
		"about as many collections":            {Collections: 1664, GCShare: 0.39, CollectionsNow: 1668, GCShareNow: 0.4},
	} {
		if got := forecast.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
