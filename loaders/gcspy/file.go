package gcspy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// What a trace file uses of Java's serialisation.
const (
	javaMagic      = "\xac\xed\x00\x05"
	javaNull       = 0x70
	javaString     = 0x74
	javaArray      = 0x75
	javaShortBlock = 0x77
	javaLongBlock  = 0x7a
	javaLongString = 0x7c
)

// The tags of a trace file's records.
const (
	streamRecord = iota
	controlRecord
	countsRecord
	eventRecord
	informationRecord
	redefinedRecord
)

// isFile needs the server's description, since every serialised Java object has the same magic.
func isFile(sample []byte) bool {
	if !bytes.HasPrefix(sample, []byte(javaMagic)) {
		return false
	}
	f := file{run: &run{}}
	for f.run.server == nil {
		n, err := f.next(sample, true, func(error) {})
		sample = sample[n:]
		if err != nil || n == 0 {
			break
		}
	}
	return f.run.server != nil
}

// file reads a stored trace: records that lie across Java's blocks, with serialised arrays inside them.
type file struct {
	run     *run
	started bool
	joined  []byte // the blocks' data from the first unread record on
}

func (f *file) unfinished() bool { return len(f.joined) > 0 }

// next takes one block. The last may be cut, and still ends records.
func (f *file) next(data []byte, last bool, report func(error)) (int, error) {
	block := fieldsOf(data)
	if !f.started {
		f.started = len(data) >= len(javaMagic)
		return len(block.Take(len(javaMagic))), nil
	}
	length := 0
	tag := block.Take(1)
	switch {
	case block.Short:
	case tag[0] == javaShortBlock:
		length = int(uint8(block.Int8()))
	case tag[0] != javaLongBlock:
		return 0, errors.New("the blocks of the file are damaged")
	case len(block.Rest) < lengthSize:
		return 0, nil
	default:
		var err error
		length, err = messageLength(block.Take(lengthSize))
		if err != nil {
			return 0, err
		}
	}
	cut := length > len(block.Rest)
	if block.Short || cut && !last {
		return 0, nil
	}
	f.joined = append(f.joined, block.Take(min(length, len(block.Rest)))...)
	if err := f.records(report); err != nil || cut {
		return 0, err
	}
	return len(data) - len(block.Rest), nil
}

func (f *file) records(report func(error)) error {
	rest := f.joined
	for len(rest) > 0 {
		record := recordFields{fields: *fieldsOf(rest)}
		damage := f.record(&record)
		if record.fatal != nil {
			return record.fatal
		}
		if record.Short {
			break
		}
		rest = record.Rest
		if damage != nil {
			report(damage)
		}
	}
	if len(rest) < len(f.joined) {
		f.joined = append(f.joined[:0], rest...)
	}
	return nil
}

// recordFields reads a record that may not have arrived in full.
type recordFields struct {
	fields
	fatal error // nothing after this can be found
}

func (f *recordFields) blob() []byte {
	header := f.Take(lengthSize)
	if f.Short {
		return nil
	}
	length, err := messageLength(header)
	if err != nil {
		f.fatal, f.Short = err, true
	}
	return f.Take(length)
}

// record applies a record if it is whole. What it returns for one that is not means nothing.
func (f *file) record(in *recordFields) error {
	if !f.run.described() {
		data := in.blob()
		if !in.Short {
			in.fatal = f.run.describe(data)
		}
		return nil
	}
	tag := in.Int8()
	switch tag {
	case streamRecord:
		return f.stream(in)
	case controlRecord, informationRecord:
		return f.space(tag, in)
	case countsRecord:
		counts, err := parseObject(in.blob())
		if !in.Short {
			f.run.counts = counts.values(f.run.counts)
		}
		return err
	case eventRecord:
		return f.run.event(&in.fields)
	case redefinedRecord:
		return f.run.redefine(fieldsOf(in.blob())) // which changes nothing without a whole description
	}
	in.fatal = fmt.Errorf("unknown record %d", tag)
	return nil
}

func (f *file) stream(in *recordFields) error {
	spaceID, id := in.Int8(), in.Int8()
	dataBlob, summaryBlob := in.blob(), in.blob()
	if in.Short {
		return nil
	}
	s, slot, err := f.run.stream(spaceID, id)
	if err != nil {
		return err
	}
	data, dataErr := parseObject(dataBlob)
	summary, summaryErr := parseObject(summaryBlob)
	f.run.setValues(s, slot.index, data)
	f.run.setSummary(s, slot.index, summary)
	return cmp.Or(dataErr, summaryErr)
}

func (f *file) space(tag int, in *recordFields) error {
	id, blob := in.Int8(), in.blob()
	if in.Short {
		return nil
	}
	s, err := f.run.space(id)
	if err != nil {
		return err
	}
	object, err := parseObject(blob)
	switch {
	case err != nil:
	case tag == informationRecord:
		s.writer.Note(string(object.data))
	default:
		s.setControl(object.data)
	}
	return err
}

// parseObject reads a null, a string or an array of integers, which is all that GCSpy stores. A string is an array
// of bytes, and a null an empty one.
func parseObject(blob []byte) (array, error) {
	f, object := fieldsOf(blob), array{width: 1}
	magic := f.Take(len(javaMagic))
	switch f.Int8() {
	case javaNull:
	case javaString:
		object.data = f.Take(int(uint16(f.Int16())))
	case javaLongString:
		f.Int32()
		object = f.array(1)
	case javaArray:
		const beforeLetter, afterLetter = 4, 13 // the class's description
		f.Take(beforeLetter)
		letter := strings.IndexByte("BSI", byte(f.Int8()))
		f.Take(afterLetter)
		f.Require(letter >= 0)
		object = f.array(1 << max(letter, 0))
	default:
		f.Short = true
	}
	if f.Short || string(magic) != javaMagic {
		return array{}, errDamaged
	}
	return object, nil
}
