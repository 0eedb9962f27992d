package places

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

// Version is that of the format of tiles and of [Nearby].
const Version = 1

// Errors of decoding.
var (
	ErrDamaged     = errors.New("damaged")
	ErrNewerFormat = errors.New("written by a newer depthwatch: upgrade this one")
)

// magic begins every record. The version follows in one byte, and then the content in zlib's format, which has a checksum.
const magic = "DWPL"

// A compressor holds most of a megabyte.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

func pack(content []byte) []byte {
	record := bytes.NewBuffer(append([]byte(magic), Version))
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(record)
	_, _ = w.Write(content) // a buffer takes all
	_ = w.Close()
	return record.Bytes()
}

// unpack returns the content of a record, which must be at most limit bytes.
func unpack(record []byte, limit int) ([]byte, error) {
	rest, ok := bytes.CutPrefix(record, []byte(magic))
	if !ok || len(rest) == 0 {
		return nil, ErrDamaged
	} else if rest[0] > Version {
		return nil, ErrNewerFormat
	}
	r, err := zlib.NewReader(bytes.NewReader(rest[1:]))
	if err != nil {
		return nil, ErrDamaged
	}
	content, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil || len(content) > limit {
		return nil, ErrDamaged
	}
	return content, nil
}

// A tile's content is its newest time, and then a plane for each byte of its cells: kind, flags,
// surface, top, range, support, and the four of the seconds by which the cell is older.
const (
	cellCount   = tileSide * tileSide
	tileContent = 4 + 10*cellCount
)

func (t *tile) encode() []byte {
	content := make([]byte, tileContent)
	binary.LittleEndian.PutUint32(content, t.newest)
	for i, c := range &t.cells {
		var age uint32
		if c.kind != Unknown {
			age = t.newest - c.seen
		}
		for plane, value := range [...]uint8{uint8(c.kind), uint8(c.flags & stored), c.surface, c.top, c.nearest, c.support, uint8(age), uint8(age >> 8), uint8(age >> 16), uint8(age >> 24)} {
			content[4+plane*cellCount+i] = value
		}
	}
	return pack(content)
}

func decodeTile(record []byte) (*tile, error) {
	content, err := unpack(record, tileContent)
	if err != nil {
		return nil, err
	} else if len(content) != tileContent {
		return nil, ErrDamaged
	}
	t := &tile{newest: max(binary.LittleEndian.Uint32(content), 1)}
	t.saved = t.newest
	for i := range t.cells {
		plane := func(n int) uint8 { return content[4+n*cellCount+i] }
		c := cell{kind: Kind(plane(0)), flags: flags(plane(1)) & stored, surface: plane(2), top: plane(3), nearest: plane(4), support: min(plane(5), fullSupport)}
		if c.kind > Void {
			return nil, ErrDamaged
		} else if c.kind != Unknown {
			c.seen = t.newest - min(binary.LittleEndian.Uint32([]byte{plane(6), plane(7), plane(8), plane(9)}), t.newest)
		}
		t.cells[i] = c
	}
	return t, nil
}
