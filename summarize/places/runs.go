package places

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"strconv"
)

// Runs is the kinds of some cells in order. Each run of one kind is that kind's byte, and its count as a varint.
// In JSON it is a list of numbers, in pairs of a kind and a count.
type Runs []byte

// All yields each run's kind and count, up to any that is damaged.
func (r Runs) All(yield func(Kind, int) bool) {
	for len(r) > 0 {
		count, size := binary.Uvarint(r[1:])
		if Kind(r[0]) > Void || size <= 0 || count > mostCells || !yield(Kind(r[0]), int(count)) {
			return
		}
		r = r[1+size:]
	}
}

// split cuts the runs into rows of some cells, and reports whether they are just such rows.
func (r Runs) split(columns int) (rows []Runs, ok bool) {
	for at, cells := 0, uint64(0); at < len(r); {
		count, size := binary.Uvarint(r[at+1:])
		if Kind(r[at]) > Void || size <= 0 || count > uint64(columns)-cells {
			return nil, false
		} else if at, cells = at+1+size, cells+count; cells == uint64(columns) {
			rows, r, at, cells = append(rows, r[:at]), r[at:], 0, 0
		}
	}
	return rows, len(r) == 0
}

// MarshalJSON implements [json.Marshaler].
func (r Runs) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 3*len(r)), '[')
	for kind, count := range r.All {
		text = append(strconv.AppendInt(append(text, '0'+byte(kind), ','), int64(count), 10), ',')
	}
	return append(text[:max(len(text)-1, 1)], ']'), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Runs) UnmarshalJSON(data []byte) error {
	var numbers []uint64
	err := json.Unmarshal(data, &numbers)
	*r = nil
	for _, number := range numbers {
		*r = binary.AppendUvarint(*r, number)
	}
	return err
}

// appendRuns adds some cells, each of which is a [Kind].
func appendRuns(runs Runs, cells []byte) Runs {
	const eachByte = 0x0101010101010101
	for len(cells) > 0 {
		kind, n := cells[0], 0
		for ; n+8 <= len(cells); n += 8 {
			if others := binary.LittleEndian.Uint64(cells[n:]) ^ eachByte*uint64(kind); others != 0 {
				n += bits.TrailingZeros64(others) / 8
				break
			}
		}
		for n < len(cells) && cells[n] == kind {
			n++
		}
		runs, cells = binary.AppendUvarint(append(runs, kind), uint64(n)), cells[n:]
	}
	return runs
}
