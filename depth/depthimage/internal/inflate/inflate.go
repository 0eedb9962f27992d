// Package inflate expands DEFLATE data (RFC 1951) whose expanded length is known.
//
// Inflating is nearly all the work of reading a depth PNG. With the whole input and output in memory
// it needs no window and no call for each byte, which a streaming decoder cannot avoid.
package inflate

import (
	"encoding/binary"
	"errors"
	"slices"
)

// slack is the room beyond the output that lets matches be copied in whole words.
const slack = 32

var (
	errShort   = errors.New("the compressed data end early")
	errCorrupt = errors.New("the compressed data are corrupt")
)

// Decoder keeps its memory from one stream to the next. The zero value is ready to use.
type Decoder struct {
	bitReader
	out                 []byte // with slack
	written             int
	literals, distances table
	fixed               bool // the tables hold the fixed codes
}

// Inflate returns the size bytes that a stream holds, valid until the next call. A stream of
// another length is an error.
func (d *Decoder) Inflate(stream []byte, size int) ([]byte, error) {
	d.bitReader = bitReader{in: stream}
	d.out, d.written = slices.Grow(d.out[:0], size+slack)[:size+slack], 0
	for last := false; !last; {
		last = d.take(1) == 1
		err := d.block()
		if d.overran() {
			return nil, errShort
		}
		if err != nil {
			return nil, err
		}
	}
	if d.written != size {
		return nil, errShort
	}
	return d.out[:size], nil
}

func (d *Decoder) block() error {
	const stored, fixed, dynamic = 0, 1, 2
	switch d.take(2) {
	case stored:
		return d.copyStored()
	case fixed:
		d.useFixedCodes()
		return d.decodeSymbols()
	case dynamic:
		if d.readCodes() {
			return d.decodeSymbols()
		}
	}
	return errCorrupt
}

func (d *Decoder) copyStored() error {
	d.take(d.count % 8)
	size, complement := int(d.take(16)), int(d.take(16))
	start := d.at - int(d.count/8)
	d.bitReader = bitReader{in: d.in, at: start + size}
	if size != complement^0xffff || d.overran() || d.written+size > len(d.out)-slack {
		return errCorrupt
	}
	d.written += copy(d.out[d.written:], d.in[start:start+size])
	return nil
}

// decodeSymbols is the hot loop. It keeps the reader's state in local variables, and refills once for
// a match or two literals: a length and a distance take 48 bits at most.
func (d *Decoder) decodeSymbols() error {
	in, at, bits, count := d.in, d.at, d.bits, d.count
	out, written := d.out, d.written
	for written <= len(out)-slack {
		bits, count, at = refill(in, bits, count, at)
		e := d.literals.lookUp(bits)
		if e&isLiteral != 0 {
			out[written] = byte(e.value())
			bits, count, written = bits>>e.bits(), count-e.bits(), written+1
			if e = d.literals.lookUp(bits); e&isLiteral != 0 {
				out[written] = byte(e.value())
				bits, count, written = bits>>e.bits(), count-e.bits(), written+1
				continue
			}
			bits, count, at = refill(in, bits, count, at)
		}
		if e&isNumber == 0 {
			d.at, d.bits, d.count, d.written = at, bits>>e.bits(), count-e.bits(), written
			if e&isEnd == 0 || written > len(out)-slack {
				break
			}
			return nil
		}
		length := e.number(bits)
		bits, count = bits>>e.bits(), count-e.bits()
		e = d.distances.lookUp(bits)
		distance := e.number(bits)
		bits, count = bits>>e.bits(), count-e.bits()
		end := written + length
		if e&isNumber == 0 || distance > written || end > len(out)-slack {
			break
		}
		// A word holds as many right bytes as the distance, up to eight. Runs of one byte or one pixel,
		// which are most of a depth image's matches, are spread over the word first.
		word := binary.LittleEndian.Uint64(out[written-distance:])
		if distance <= 2 {
			word = word & (1<<(8*distance) - 1) * [...]uint64{0x0001000100010001, 0x0101010101010101}[distance&1]
			for ; written < end; written += 16 {
				run := out[written : written+16]
				binary.LittleEndian.PutUint64(run, word)
				binary.LittleEndian.PutUint64(run[8:], word)
			}
		} else {
			for step := min(distance, 8); written < end; written += step {
				binary.LittleEndian.PutUint64(out[written:], binary.LittleEndian.Uint64(out[written-distance:]))
			}
		}
		written = end
	}
	d.at = at
	return errCorrupt
}
