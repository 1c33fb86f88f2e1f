package eventlog

import "io"

// A Batch takes small blocks up to so many bytes, or so many blocks.
const (
	BatchSize   = 1 << 20
	batchBlocks = 4096
)

// Batch is some blocks in a row, which are read at once. It is one worker's job, and can be used over and over.
type Batch struct {
	Blocks []Block // only the last can be damage
	Data   []byte  // the file, from the first block's Offset
}

// Fill takes a splitter's next blocks, and reports whether there were any.
func (b *Batch) Fill(splitter *Splitter) bool {
	b.Blocks = b.Blocks[:0]
	for len(b.Blocks) < batchBlocks && b.Size() < BatchSize {
		block, found := splitter.Next()
		if !found {
			break
		}
		b.Blocks = append(b.Blocks, block)
		if block.Damage != 0 {
			break
		}
	}
	return len(b.Blocks) > 0
}

// Size returns how many bytes Read needs. It leaves out damage, which has no bound.
func (b *Batch) Size() int {
	for i := len(b.Blocks) - 1; i >= 0; i-- {
		if block := &b.Blocks[i]; block.Damage == 0 {
			return int(block.Offset + block.Size - b.Blocks[0].Offset)
		}
	}
	return 0
}

// Read fills Data.
func (b *Batch) Read(input io.ReaderAt) (err error) {
	b.Data, err = readAt(input, b.Data, b.Blocks[0].Offset, b.Size())
	return err
}

// Events returns the part of Data that one of the blocks takes, which is not damage.
func (b *Batch) Events(block *Block) []byte {
	return b.Data[block.Offset-b.Blocks[0].Offset:][:block.Size]
}
