package model

import (
	"slices"
	"testing"
)

func TestPackedMatchesASlice(t *testing.T) {
	for _, n := range awkwardSizes() {
		for width := range 65 {
			random := seeded(n + width)
			var packed, snapshot Packed
			var plain []int64
			base, shift := random.Int64()-random.Int64(), random.IntN(65-width)
			for range n {
				plain = append(plain, base+int64(random.Uint64()>>(64-width)<<shift))
			}
			if width%3 == 0 {
				slices.Sort(plain)
			}
			for i := range n {
				packed.Append(7)
				if packed.SetLast(plain[i]); i == n/2 {
					snapshot = packed
				}
			}
			if packed.Len() != n || n > 0 && snapshot.Len() != n/2+1 {
				t.Fatalf("%d values give lengths of %d and %d; want %d and %d",
					n, packed.Len(), snapshot.Len(), n, n/2+1)
			}
			var block [PackedBlock]int64
			for i, want := range plain {
				if i%PackedBlock == 0 {
					packed.Unpack(i, &block)
				}
				if packed.At(i) != want || block[i%PackedBlock] != want || i <= n/2 && snapshot.At(i) != want {
					t.Fatalf("%d values of %d bits: number %d is %d, want %d", n, width, i, packed.At(i), want)
				}
			}
		}
	}
}
