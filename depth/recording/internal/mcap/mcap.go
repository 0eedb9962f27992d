// Package mcap reads the ROS messages in MCAP files, with or without chunks and indexes.
package mcap

import (
	"errors"
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Magic begins and ends a file.
const Magic = "\x89MCAP0\r\n"

// The kinds of record that matter here. Others are passed over.
const (
	opFooter       = 0x02
	opSchema       = 0x03
	opChannel      = 0x04
	opMessage      = 0x05
	opChunk        = 0x06
	opMessageIndex = 0x07
	opDataEnd      = 0x0f
)

const (
	recordHeader = 9 // bytes: the kind and the length
	footerSize   = recordHeader + 20 + int64(len(Magic))
	looseRun     = 1 << 20 // bytes of records outside chunks that are read as if they were one
)

var errRecord = errors.New("a record is not whole")

// record is a record's place in the file.
type record struct {
	op         uint64           // zero where there is no record
	start, end int64            // of the whole record; the end may lie beyond the file's
	content    container.Fields // its first bytes, valid until the window moves
}

func recordAt(window *container.Window, offset int64) record {
	fields := window.At(offset)
	op, size := fields.Uint(1), fields.Uint(8)
	if fields.Short {
		return record{}
	}
	return record{op: op, start: offset, end: offset + recordHeader + int64(min(size, math.MaxInt64/4)), content: fields}
}

func (r record) loose() bool { return r.op == opSchema || r.op == opChannel || r.op == opMessage }

type format struct {
	file   container.File
	closed bool // the recorder wrote the footer
}

// Open reads a file's footer and summary.
func Open(file container.File) (container.Bag, error) {
	window := container.Window{File: file}
	f := &format{file: file}
	bag := &container.Chunked{File: file, Format: f, Index: container.NewCatalogue()}
	footer := recordAt(&window, file.Size-footerSize)
	summary := int64(footer.content.Uint(8))
	footer.content.Take(12)
	f.closed = footer.op == opFooter && string(footer.content.Rest) == Magic
	if f.closed && summary > 0 && !f.readSummary(&window, summary, bag.Index) {
		bag.Index = container.NewCatalogue()
	}
	return bag, nil
}

// readSummary reads the definitions listed after the data, and reports whether the list is whole.
func (f *format) readSummary(window *container.Window, offset int64, catalogue container.Catalogue) bool {
	var data []byte
	for r := recordAt(window, offset); r.op != opFooter; r = recordAt(window, r.end) {
		switch r.op {
		case 0:
			return false
		case opSchema, opChannel:
			var err error
			if data, err = f.file.Read(data, r.start, r.end-r.start); err != nil || f.Records(data, catalogue, nil) != nil {
				return false
			}
		}
	}
	return true
}

// Chunks implements [container.Format].
func (f *format) Chunks(yield func(container.Chunk) bool) error {
	window := container.Window{File: f.file}
	for offset := int64(len(Magic)); ; {
		r := recordAt(&window, offset)
		var chunk container.Chunk
		switch {
		case !f.closed && (r.op == 0 || r.op == opDataEnd):
			return container.CutOff(f.file.Size)
		case r.op == opDataEnd || r.op == opFooter && f.closed:
			return nil
		case r.op == 0 || f.closed && r.end > f.file.Size:
			return container.DamagedAt(offset, errRecord)
		case r.op == opChunk:
			chunk = chunkOf(r)
			for offset = r.end; ; offset = r.end {
				if r = recordAt(&window, offset); r.op != opMessageIndex {
					break
				}
				chunk.Channels = append(chunk.Channels, uint32(r.content.Uint(2)))
			}
		case r.loose():
			for chunk.Offset = offset; r.loose() && chunk.Size < looseRun; r = recordAt(&window, offset) {
				offset, chunk.Size = r.end, r.end-chunk.Offset
			}
		default:
			offset = r.end
			continue
		}
		if !yield(chunk) {
			return nil
		}
	}
}

func chunkOf(r record) container.Chunk {
	r.content.Take(16) // the times of its first and last messages
	chunk := container.Chunk{Length: int64(r.content.Uint(8)), CRC: uint32(r.content.Uint(4)), Compression: string(r.content.Bytes())}
	size := r.content.Uint(8)
	chunk.Offset = r.start + recordHeader + 40 + int64(len(chunk.Compression))
	chunk.Size = int64(min(size, uint64(max(r.end-chunk.Offset, 0))))
	return chunk
}

// Records implements [container.Format].
func (*format) Records(chunk []byte, catalogue container.Catalogue, yield func(container.Record) bool) error {
	for records := (container.Fields{Rest: chunk}); len(records.Rest) > 0; {
		op := records.Uint(1)
		content := container.Fields{Rest: records.Take(records.Uint(8))}
		if records.Short || op == 0 {
			return errRecord
		}
		switch id := uint32(content.Uint(2)); op {
		case opSchema:
			name := content.Bytes()
			catalogue.Schemas[id] = string(name[:min(len(name), container.MaxName)])
		case opChannel:
			typeName, name := catalogue.Schemas[uint32(content.Uint(2))], string(content.Bytes())
			switch string(content.Bytes()) {
			case "cdr":
				catalogue.Channels[id] = container.NewTopic(name, typeName, ros.CDR)
			case "ros1":
				catalogue.Channels[id] = container.NewTopic(name, typeName, ros.ROS1)
			default:
				catalogue.Channels[id] = container.Topic{} // JSON or Protocol Buffers, whatever its schema is called
			}
		case opMessage:
			content.Take(4) // its sequence number
			at := time.Unix(0, int64(content.Uint(8))).UTC()
			content.Take(8) // when it was published
			if !content.Short && !yield(container.Record{Channel: id, Time: at, Data: content.Rest}) {
				return nil
			}
		default:
			continue
		}
		if content.Short {
			return errRecord
		}
	}
	return nil
}
