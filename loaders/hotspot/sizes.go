package hotspot

import (
	"math"

	"fermata/model"
)

// MaxAge is the most that an object's header can count.
const MaxAge = 15

// Spaces holds the sizes of each space that is stored.
type Spaces [SpaceMeta + 1]Sizes

// LongestTime bounds every stamp and duration at about 30 years, so that sums of a few cannot overflow.
const LongestTime = 1e18

// Unknown stands for a figure that the log does not give.
func Unknown() float32 { return float32(math.NaN()) }

func Known(x float32) bool { return !math.IsNaN(float64(x)) }

// Sizes is how much of a space was in use on either side of a collection. Each is in bytes, or unknown.
type Sizes struct{ Before, After, Capacity float32 }

func NoSizes() Sizes { return Sizes{Unknown(), Unknown(), Unknown()} }

// Space is a part of the JVM's memory.
type Space uint8

const (
	SpaceEden Space = iota
	SpaceSurvivor
	SpaceOld
	SpaceHumongous
	SpaceMeta
	SpaceYoung
	SpaceArchive
	SpaceHeap
	SpaceCount
	NoSpace = SpaceCount
)

func (s Space) String() string {
	return [...]string{
		SpaceEden: "eden", SpaceSurvivor: "survivor", SpaceOld: "old", SpaceHumongous: "humongous", SpaceMeta: "metaspace",
	}[s]
}

func (s Space) tone() model.Tone {
	return [...]model.Tone{
		SpaceEden: model.ToneEden, SpaceSurvivor: model.ToneSurvivor, SpaceOld: model.ToneOld,
		SpaceHumongous: model.ToneHumongous,
	}[s]
}
