package ros

import (
	"encoding/binary"
	"errors"

	"github.com/depthwatch/depthwatch/depth"
)

var errRVL = errors.New("the RVL image is cut off or damaged")

// decodeRVL sets f's size and pixels. After the width and height, RVL alternates a count of zeros,
// a count of readings, and each reading's zigzag-coded difference from the one before.
func decodeRVL(f *depth.Frame, data []byte) error {
	if len(data) < 8 {
		return errRVL
	}
	if err := f.Resize(int(binary.LittleEndian.Uint32(data)), int(binary.LittleEndian.Uint32(data[4:]))); err != nil {
		return err
	}
	in := nibbles{words: data[8:]}
	var value uint16
	for rest := f.Pix; len(rest) > 0; {
		zeros, readings := in.number(), in.number()
		if in.failed || zeros+readings > len(rest) {
			return errRVL
		}
		clear(rest[:zeros])
		run := rest[zeros : zeros+readings]
		for i := range run {
			zigzag := in.number()
			value += uint16(zigzag>>1 ^ -(zigzag & 1))
			run[i] = value
		}
		rest = rest[zeros+readings:]
	}
	if in.failed {
		return errRVL
	}
	return nil
}

// nibbles reads four bits at a time from the top of little-endian 32-bit words.
type nibbles struct {
	words  []byte
	word   uint32
	left   int // nibbles in word
	failed bool
}

// number reads three bits a nibble, lowest first, for as long as the fourth bit says that more follow.
func (n *nibbles) number() int {
	value := 0
	for shift := 0; shift < 32; shift += 3 {
		if n.left == 0 {
			if len(n.words) < 4 {
				break
			}
			n.word, n.left, n.words = binary.LittleEndian.Uint32(n.words), 8, n.words[4:]
		}
		nibble := n.word >> 28
		n.word, n.left = n.word<<4, n.left-1
		value |= int(nibble&7) << shift
		if nibble < 8 {
			return value
		}
	}
	n.failed = true
	return 0
}
