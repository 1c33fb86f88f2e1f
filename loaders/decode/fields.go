package decode

// Fields takes big-endian values off the front of a message. After the first that does not fit, all are zero.
type Fields struct {
	Rest  []byte
	Short bool // something did not fit, or made no sense
}

// Require makes the message short unless a condition holds, and reports whether it is still whole.
func (f *Fields) Require(sound bool) bool {
	f.Short = f.Short || !sound
	return !f.Short
}

// Take returns the next n bytes.
func (f *Fields) Take(n int) []byte {
	if !f.Require(n >= 0 && n <= len(f.Rest)) {
		return nil
	}
	taken := f.Rest[:n]
	f.Rest = f.Rest[n:]
	return taken
}

// Int8 takes a signed byte.
func (f *Fields) Int8() int { return int(int8(f.unsigned(1))) }

// Int16 takes two bytes.
func (f *Fields) Int16() int { return int(int16(f.unsigned(2))) }

// Int32 takes four bytes.
func (f *Fields) Int32() int { return int(int32(f.unsigned(4))) }

func (f *Fields) unsigned(width int) (number uint32) {
	for _, b := range f.Take(width) {
		number = number<<8 | uint32(b)
	}
	return number
}
