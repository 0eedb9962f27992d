package inflate

import "math/bits"

const (
	maxCodeBits  = 15
	maxLiterals  = 288 // symbols of the code for literals and lengths
	maxDistances = 32
	// A code of up to rootBits is found in one look, a longer one in a second table.
	rootBits   = 11
	branchBits = maxCodeBits - rootBits
)

// entry is what a code stands for: a value in bits 16 to 31, a kind, the length of the code in bits 8
// to 11, and in bits 0 to 5 that length plus the extra bits that follow it. Zero is no code.
type entry uint32

// The kinds of entry.
const (
	isLiteral entry = 1 << (12 + iota)
	isNumber        // a length or a distance: the value plus the extra bits
	isEnd           // of the block
	isBranch        // the value is where a second table begins
)

func (e entry) bits() uint { return uint(e & 63) }
func (e entry) value() int { return int(e >> 16) }

// number returns a length or a distance, given the bits that begin with its code.
func (e entry) number(bits uint64) int {
	return e.value() + int(bits&(1<<e.bits()-1)>>(e>>8&15))
}

// table decodes one Huffman code. Its size is a power of two, with room for a branch for every symbol.
type table [4 << rootBits]entry

func (t *table) lookUp(bits uint64) entry {
	e := t[bits&(1<<rootBits-1)]
	if e&isBranch != 0 {
		e = t[(e.value()+int(bits>>rootBits&(1<<branchBits-1)))&(len(t)-1)]
	}
	return e
}

// build fills the table from each symbol's code length, and reports whether the lengths make a code.
func (t *table) build(lengths []uint8, meaning func(symbol int) entry) bool {
	var next [maxCodeBits + 1]int // at first the count of each length, then its next code
	for _, length := range lengths {
		next[length]++
	}
	code := 0
	for length := 1; length <= maxCodeBits; length++ {
		next[length], code = code, (code+next[length])<<1
	}
	if code > 2<<maxCodeBits {
		return false
	}
	root, free := t[:1<<rootBits], 1<<rootBits
	clear(root)
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		reversed := int(bits.Reverse16(uint16(next[length])) >> (16 - length))
		next[length]++
		target, step := root, 1<<length
		if length > rootBits {
			link := &root[reversed%len(root)]
			if *link == 0 {
				*link = isBranch | entry(free)<<16
				clear(t[free:][:1<<branchBits])
				free += 1 << branchBits
			}
			target, reversed, step = t[link.value():][:1<<branchBits], reversed>>rootBits, step>>rootBits
		}
		e := meaning(symbol) + entry(length)<<8 + entry(length)
		for ; reversed < len(target); reversed += step {
			target[reversed] = e
		}
	}
	return true
}

func literalOrLength(symbol int) entry {
	const end, firstLength, longest = 256, 257, 285
	switch n := symbol - firstLength; {
	case symbol < end:
		return isLiteral | entry(symbol)<<16
	case symbol == end:
		return isEnd
	case n < 4:
		return isNumber | entry(3+n)<<16
	case symbol < longest:
		extra := n/4 - 1
		return isNumber | entry(3+(4+n%4)<<extra)<<16 | entry(extra)
	case symbol == longest:
		return isNumber | 258<<16
	}
	return 0
}

func distance(symbol int) entry {
	switch {
	case symbol < 2:
		return isNumber | entry(1+symbol)<<16
	case symbol < 30:
		extra := symbol/2 - 1
		return isNumber | entry(1+(2+symbol%2)<<extra)<<16 | entry(extra)
	}
	return 0
}

func (d *Decoder) useFixedCodes() {
	if d.fixed {
		return
	}
	d.fixed = true
	var lengths [maxLiterals + maxDistances]uint8
	for symbol := range lengths {
		switch {
		case symbol >= maxLiterals:
			lengths[symbol] = 5
		case symbol < 144 || symbol >= 280:
			lengths[symbol] = 8
		case symbol < 256:
			lengths[symbol] = 9
		default:
			lengths[symbol] = 7
		}
	}
	d.literals.build(lengths[:maxLiterals], literalOrLength)
	d.distances.build(lengths[maxLiterals:], distance)
}

// readCodes reads a block's own two codes, whose lengths are themselves written in a third.
func (d *Decoder) readCodes() bool {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	d.fixed = false
	literals, distances, listed := d.take(5)+257, d.take(5)+1, d.take(4)+4
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var third [len(order)]uint8
	for _, symbol := range order[:listed] {
		third[symbol] = uint8(d.take(3))
	}
	if !d.literals.build(third[:], literalOrLength) {
		return false
	}
	lengths := make([]uint8, 0, maxLiterals+maxDistances)
	for uint(len(lengths)) < literals+distances {
		e := d.literals.lookUp(d.peek())
		d.take(e.bits())
		length, times := uint8(0), uint(1)
		switch symbol := e.value(); {
		case e == 0, symbol == repeatLast && len(lengths) == 0:
			return false
		case symbol == repeatLast:
			length, times = lengths[len(lengths)-1], 3+d.take(2)
		case symbol == fewZeros:
			times = 3 + d.take(3)
		case symbol == manyZeros:
			times = 11 + d.take(7)
		default:
			length = uint8(symbol)
		}
		if uint(len(lengths))+times > literals+distances {
			return false
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return d.literals.build(lengths[:literals], literalOrLength) && d.distances.build(lengths[literals:], distance)
}
