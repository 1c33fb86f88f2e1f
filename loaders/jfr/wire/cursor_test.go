package wire

import (
	"math/rand/v2"
	"testing"
)

func TestSkippingManyIntegersAgreesWithReadingEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data, continues := make([]byte, random.IntN(60)), random.Float64()
		for i := range data {
			if random.Float64() < continues {
				data[i] = 0x80
			}
		}
		n := random.IntN(20)
		got, want := cursor{data: data}, cursor{data: data}
		got.skipVarints(n)
		for range n {
			want.varint()
		}
		if got.at != want.at {
			t.Fatalf("%d integers of %x end at %d, want %d", n, data, got.at, want.at)
		}
	}
}
