package inflate

import "encoding/binary"

// bitReader reads the lowest bits of each byte first. Past the end it gives zeros.
type bitReader struct {
	in    []byte
	at    int    // of the first byte that is not counted in bits
	bits  uint64 // the next bit is the lowest
	count uint
}

// refill tops a reader's bits up to 56 or more. It takes the fields apart so that they stay in registers.
func refill(in []byte, bits uint64, count uint, at int) (uint64, uint, int) {
	var word uint64
	if at+8 <= len(in) {
		word = binary.LittleEndian.Uint64(in[at : at+8])
	} else {
		for i := len(in) - 1; i >= at; i-- {
			word = word<<8 | uint64(in[i])
		}
	}
	return bits | word<<(count&63), count | 56, at + int(63-count)>>3
}

// peek returns the next 56 bits or more.
func (r *bitReader) peek() uint64 {
	r.bits, r.count, r.at = refill(r.in, r.bits, r.count, r.at)
	return r.bits
}

func (r *bitReader) take(n uint) uint {
	value := r.peek() & (1<<n - 1)
	r.bits, r.count = r.bits>>n, r.count-n
	return uint(value)
}

// overran reports whether more was taken than the input holds.
func (r *bitReader) overran() bool { return r.at-int(r.count/8) > len(r.in) }
