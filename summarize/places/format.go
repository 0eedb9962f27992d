package places

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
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

// A compressor and a decompressor each take longer to make than a tile takes to go through it.
var (
	compressors = sync.Pool{New: func() any {
		w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
		return w
	}}
	decompressors sync.Pool
)

func pack(content []byte) []byte {
	record := bytes.NewBuffer(append([]byte(magic), Version))
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(record)
	_, _ = w.Write(content) // a buffer takes all
	_ = w.Close()
	return bytes.Clone(record.Bytes())
}

// checkVersion fails for a record that is not of this format.
func checkVersion(record []byte) error {
	if !bytes.HasPrefix(record, []byte(magic)) || len(record) == len(magic) {
		return ErrDamaged
	} else if record[len(magic)] > Version {
		return ErrNewerFormat
	}
	return nil
}

// unpack returns the content of a record, which must be at most limit bytes.
func unpack(record []byte, limit int) ([]byte, error) {
	err := checkVersion(record)
	if err != nil {
		return nil, err
	}
	stream := bytes.NewReader(record[len(magic)+1:])
	r, isUsed := decompressors.Get().(io.Reader)
	if isUsed {
		err = r.(zlib.Resetter).Reset(stream, nil)
	} else {
		r, err = zlib.NewReader(stream)
	}
	if err != nil {
		return nil, ErrDamaged
	}
	defer decompressors.Put(r)
	content := bytes.NewBuffer(make([]byte, 0, tileContent+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil || content.Len() > limit {
		return nil, ErrDamaged
	}
	return content.Bytes(), nil
}

// A tile's content is its newest time, and then a plane for each byte of its cells: kind, flags,
// surface, top, range, support with suspect above it, and the four of the seconds by which the cell is older.
const tileContent = 4 + 10*cellCount

// encode returns the tile's record, which must not be written to.
func (t *tile) encode() []byte {
	if t.record != nil {
		return t.record
	}
	content := make([]byte, tileContent)
	binary.LittleEndian.PutUint32(content, t.newest)
	for i, c := range t.cells {
		var age uint32
		if c.kind != Unknown {
			age = t.newest - c.seen
		}
		for plane, value := range [...]uint8{uint8(c.kind), uint8(c.flags & stored), c.surface, c.top, c.nearest, c.support | c.suspect<<4, uint8(age), uint8(age >> 8), uint8(age >> 16), uint8(age >> 24)} {
			content[4+plane*cellCount+i] = value
		}
	}
	t.record = pack(content)
	return t.record
}

// decodeCells returns those of a tile's record, and the newest of their times.
func decodeCells(record []byte) (cells *[cellCount]cell, newest uint32, err error) {
	content, err := unpack(record, tileContent)
	if err != nil {
		return nil, 0, err
	} else if len(content) != tileContent {
		return nil, 0, ErrDamaged
	}
	cells, newest = new([cellCount]cell), max(binary.LittleEndian.Uint32(content), 1)
	planes := (*[tileContent - 4]byte)(content[4:])
	for i := range cells {
		plane := func(n int) uint8 { return planes[n*cellCount+i] }
		c := &cells[i]
		c.kind, c.flags, c.surface, c.top, c.nearest = Kind(plane(0)), flags(plane(1))&stored, plane(2), plane(3), plane(4)
		c.support, c.suspect = min(plane(5)&15, fullSupport), plane(5)>>4
		if c.kind > Void {
			return nil, 0, ErrDamaged
		} else if c.kind != Unknown {
			c.seen = newest - min(uint32(plane(6))|uint32(plane(7))<<8|uint32(plane(8))<<16|uint32(plane(9))<<24, newest)
		}
	}
	return cells, newest, nil
}
