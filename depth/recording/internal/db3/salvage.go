package db3

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
)

// A row is one of the table of messages.
type row struct {
	id, topic, nanoseconds int64
	data                   []byte
}

// A salvager finds messages that SQLite cannot reach. A table is a tree whose inner pages are written after
// the leaves that they list, so a cut can take the list of thousands of whole messages with it.
// The layout is that of https://sqlite.org/fileformat.html.
type salvager struct {
	file     container.File
	pageSize int64
	usable   int // bytes of a page
}

// A leaf is a page that holds rows of messages.
type leaf struct{ page, lastRow int64 }

// leaves looks at every page, and returns those of messages in their order.
func (s salvager) leaves() (found []leaf) {
	var page []byte
	for number := int64(2); number*s.pageSize <= s.file.Size; number++ {
		page = s.page(page, number)
		if cells := s.cells(page); len(cells) > 0 {
			found = append(found, leaf{number, cells[len(cells)-1].id})
		}
	}
	slices.SortFunc(found, func(a, b leaf) int { return cmp.Compare(a.lastRow, b.lastRow) })
	return found
}

// read yields the whole rows of some topics that come after one.
func (s salvager) read(ctx context.Context, leaves []leaf, after int64, topics map[int64]container.Topic, yield func(row) bool) {
	var page, data []byte
	for _, l := range leaves {
		if l.lastRow <= after || ctx.Err() != nil {
			continue
		}
		page = s.page(page, l.page)
		for _, c := range s.cells(page) {
			if _, wanted := topics[c.topic]; !wanted || c.id <= after {
				continue
			}
			if data = s.gather(data, c); len(data) < c.size {
				return // the cut; going on would let cells that share a broken chain read it again and again
			}
			if c.data, after = data, c.id; !yield(c.row) {
				return
			}
		}
	}
}

// page returns the usable part of a page in old's memory, or nothing if the file lacks it.
func (s salvager) page(old []byte, number int64) []byte {
	data, _ := s.file.Read(old, (number-1)*s.pageSize, s.pageSize)
	return data[:min(len(data), s.usable)]
}

// A cell is a row as a leaf holds it: with the start of its data, and the page on which that goes on.
type cell struct {
	row
	size     int
	overflow int64
}

// gather returns as much of a cell's data as the file has, in the memory that it is given.
func (s salvager) gather(data []byte, c cell) []byte {
	var page []byte
	data = append(data[:0], c.data...)
	for next := c.overflow; len(data) < c.size; next = int64(binary.BigEndian.Uint32(page)) {
		if page = s.page(page, next); len(page) == 0 {
			break
		}
		data = append(data, page[4:min(len(page), 4+c.size-len(data))]...)
	}
	return data
}

// cells returns those of a page, if it is a leaf of messages.
func (s salvager) cells(page []byte) (cells []cell) {
	const tableLeaf, headerSize = 0x0d, 8
	if len(page) < headerSize || page[0] != tableLeaf {
		return nil
	}
	pointers := container.Fields{Rest: page[headerSize:]}
	for range binary.BigEndian.Uint16(page[3:]) {
		at := bigEndian(pointers.Take(2))
		if pointers.Short || at >= int64(len(page)) {
			return nil
		}
		c, isMessage := s.cell(page[at:])
		if !isMessage {
			return nil
		}
		cells = append(cells, c)
	}
	return cells
}

// cell reads a record of an id, which is stored as NULL, two integers and a blob.
func (s salvager) cell(data []byte) (c cell, isMessage bool) {
	const firstBlob = 12 // of the serial types
	f := container.Fields{Rest: data}
	length := varint(&f)
	if c.id = varint(&f); length > min(container.MaxChunk, s.file.Size) {
		return c, false
	}
	record := container.Fields{Rest: f.Take(uint64(s.local(int(length))))}
	spilled := int(length) - len(record.Rest)
	if spilled > 0 {
		c.overflow = bigEndian(f.Take(4))
	}
	types := container.Fields{Rest: record.Take(uint64(varint(&record) - 1))}
	id, topic, time, blob := varint(&types), varint(&types), varint(&types), varint(&types)
	c.topic, c.nanoseconds = integer(&record, topic), integer(&record, time)
	c.data, c.size = record.Rest, len(record.Rest)+spilled
	return c, !f.Short && !record.Short && !types.Short && id == 0 && blob == firstBlob+2*int64(c.size)
}

// local returns how many bytes of a record stay in its leaf.
func (s salvager) local(length int) int {
	most, least := s.usable-35, (s.usable-12)*32/255-23
	if length <= most {
		return length
	}
	if rest := least + (length-least)%(s.usable-4); rest <= most {
		return rest
	}
	return least
}

// varint reads SQLite's kind, which starts with its highest bits. No message has one of all nine bytes.
func varint(f *container.Fields) (value int64) {
	for range 8 {
		part := int64(f.Uint(1))
		if value = value<<7 | part&0x7f; part < 0x80 {
			return value
		}
	}
	f.Short = true
	return 0
}

// integer reads a column of a serial type, which must be that of an integer. Topics and times are not negative.
func integer(f *container.Fields, serialType int64) int64 {
	switch serialType {
	case 1, 2, 3, 4:
		return bigEndian(f.Take(uint64(serialType)))
	case 5, 6:
		return bigEndian(f.Take(uint64(2*serialType - 4)))
	case 8, 9:
		return serialType - 8
	}
	f.Short = true
	return 0
}

func bigEndian(data []byte) (value int64) {
	for _, b := range data {
		value = value<<8 | int64(b)
	}
	return value
}
