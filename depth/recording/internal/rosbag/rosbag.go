// Package rosbag reads ROS 1 bags of version 2.0, which is also what the RealSense SDK writes as .bag.
package rosbag

import (
	"bytes"
	"errors"
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Magic begins a bag of any version.
const Magic = "#ROS"

const version = "#ROSBAG V2.0\n"

// The kinds of record.
const (
	opMessage    = 2
	opBagHeader  = 3
	opIndex      = 4
	opChunk      = 5
	opChunkInfo  = 6
	opConnection = 7
)

// maxConnections bounds the memory that definitions can take.
const maxConnections = 1 << 16

var errRecord = errors.New("a record is not whole")

// header is a list of "name=value", each behind its length.
type header []byte

func (h header) field(name string) []byte {
	for fields := (container.Fields{Rest: h}); !fields.Short; {
		if key, value, _ := bytes.Cut(fields.Bytes(), []byte("=")); string(key) == name {
			return value
		}
	}
	return nil
}

func (h header) number(name string) uint64 {
	value := container.Fields{Rest: h.field(name)}
	return value.Uint(min(8, uint64(len(value.Rest))))
}

// record is a record's place in the file.
type record struct {
	header     header // valid until the window moves
	op         uint64 // zero where there is no record
	start, end int64  // of its data; the end may lie beyond the file's
}

func recordAt(window *container.Window, offset int64) record {
	fields := window.At(offset)
	h, size := header(fields.Bytes()), fields.Uint(4)
	if fields.Short {
		return record{}
	}
	start := offset + 8 + int64(len(h))
	return record{header: h, op: h.number("op"), start: start, end: start + int64(size)}
}

type format struct {
	file       container.File
	start, end int64 // of the chunks
	indexed    bool  // the recorder closed the file, and its index is there
}

// Open reads a bag's header and index.
func Open(file container.File) (container.Bag, error) {
	window := container.Window{File: file}
	if start := window.At(0); string(start.Take(uint64(len(version)))) != version && !start.Short {
		return nil, errors.New("only version 2.0 of ROS 1 bags is supported: convert it with rosbag fix")
	}
	first := recordAt(&window, int64(len(version)))
	if first.op != opBagHeader {
		return nil, container.DamagedAt(int64(len(version)), "it has no header")
	}
	if name := string(first.header.field("encryptor")); name != "" && name != "rosbag/NoEncryptor" {
		return nil, errors.New("the bag is encrypted: run rosbag decrypt")
	}
	f := &format{file: file, start: first.end, end: file.Size}
	bag := &container.Chunked{File: file, Format: f, Index: container.NewCatalogue()}
	index, listed := int64(first.header.number("index_pos")), first.header.number("conn_count")+first.header.number("chunk_count")
	if index >= f.start && index <= file.Size {
		f.end = index
		f.indexed = f.readIndex(&window, listed, bag.Index)
	}
	if !f.indexed {
		clear(bag.Index.Channels)
	}
	return bag, nil
}

// readIndex reads the connections listed after the chunks, and reports whether the list is whole.
func (f *format) readIndex(window *container.Window, records uint64, catalogue container.Catalogue) bool {
	var data []byte
	for offset := f.end; records > 0; records-- {
		r := recordAt(window, offset)
		if r.end > f.file.Size || r.op != opConnection && r.op != opChunkInfo {
			return false
		}
		if r.op == opConnection {
			var err error
			if data, err = f.file.Read(data, r.start, r.end-r.start); err != nil {
				return false
			}
			define(catalogue, r.header, data)
		}
		offset = r.end
	}
	return true
}

func define(catalogue container.Catalogue, h, details header) {
	if len(catalogue.Channels) < maxConnections {
		catalogue.Channels[uint32(h.number("conn"))] = container.NewTopic(string(h.field("topic")), string(details.field("type")), ros.ROS1)
	}
}

// Chunks implements [container.Format].
func (f *format) Chunks(yield func(container.Chunk) bool) error {
	window := container.Window{File: f.file}
	for offset := f.start; offset < f.end; {
		r := recordAt(&window, offset)
		if r.op != opChunk {
			if f.end == f.file.Size && !f.indexed {
				break
			}
			return container.DamagedAt(offset, "no chunk begins there")
		}
		chunk := container.Chunk{Offset: r.start, Size: r.end - r.start, Length: int64(r.header.number("size"))}
		if compression := string(r.header.field("compression")); compression != "none" {
			chunk.Compression = compression
		}
		offset = r.end
		if chunk.Size == 0 && !f.indexed { // a recorder fills in the sizes when it closes the chunk
			chunk.Size, offset = math.MaxInt64, f.end
		}
		for r = recordAt(&window, offset); r.op == opIndex; r = recordAt(&window, offset) {
			chunk.Channels = append(chunk.Channels, uint32(r.header.number("conn")))
			offset = r.end
		}
		if !yield(chunk) {
			return nil
		}
	}
	if !f.indexed {
		return container.CutOff(f.file.Size)
	}
	return nil
}

// Records implements [container.Format].
func (*format) Records(chunk []byte, catalogue container.Catalogue, yield func(container.Record) bool) error {
	for fields := (container.Fields{Rest: chunk}); len(fields.Rest) > 0; {
		h, data := header(fields.Bytes()), fields.Bytes()
		switch op := h.number("op"); {
		case fields.Short:
			return errRecord
		case op == opConnection:
			define(catalogue, h, data)
		case op == opMessage:
			stamp := h.number("time") // seconds, then nanoseconds
			at := time.Unix(int64(uint32(stamp)), int64(stamp>>32)).UTC()
			if !yield(container.Record{Channel: uint32(h.number("conn")), Time: at, Data: data}) {
				return nil
			}
		default:
			return errRecord
		}
	}
	return nil
}
