package container

import (
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/depthwatch/depthwatch/depth/ros"
)

// ZstdMagic begins every zstd stream.
const ZstdMagic = "\x28\xb5\x2f\xfd"

var errTooLong = fmt.Errorf("a chunk or message is beyond the limit of %d MB", MaxChunk>>20)

// Expander decompresses, and keeps its decoders for the next time. The zero value is ready to use.
type Expander struct {
	source bytes.Reader
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
}

// Expand decompresses packed into old's memory. With an error it returns what came before it.
// The stated length is a hint: memory beyond a usual chunk's is taken only as data arrive.
func (e *Expander) Expand(old, packed []byte, compression string, length int64) ([]byte, error) {
	const usual = 8 << 20
	e.source.Reset(packed)
	reader, err := e.Reader(&e.source, compression)
	if err != nil {
		return old[:0], err
	}
	data := slices.Grow(old[:0], int(min(max(length, 0), usual))+1)
	for len(data) <= MaxChunk {
		if len(data) == cap(data) {
			data = slices.Grow(data, min(len(data), MaxChunk+1-len(data)))
		}
		n, err := reader.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if err == io.EOF { // a wrapped one is a stream that ends early
			return data, nil
		}
		if err != nil {
			return data, err
		}
	}
	return data[:0], errTooLong
}

// Reader returns a stream that is valid until the expander is used again.
func (e *Expander) Reader(packed io.Reader, compression string) (reader io.Reader, err error) {
	switch compression {
	case "bz2":
		return bzip2.NewReader(packed), nil
	case "lz4":
		if e.lz4 == nil {
			e.lz4 = lz4.NewReader(nil)
		}
		e.lz4.Reset(packed)
		return e.lz4, nil
	case "zstd":
		const maxWindow = 128 << 20 // that of zstd's highest level
		if e.zstd == nil {
			// With one decoder it starts no goroutine, and needs no closing.
			if e.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
				return nil, err
			}
		}
		return e.zstd, e.zstd.Reset(packed)
	}
	return nil, fmt.Errorf("the compression %.20q is not supported", compression)
}

// Unwrap returns a message's serialised form, expanded into buffer's memory if the recorder compressed
// each message alone. Only ROS 2 recorders do, and CDR never begins as zstd does.
func (e *Expander) Unwrap(buffer *[]byte, m Message) (data []byte, err error) {
	if m.Topic.Serialisation != ros.CDR || !bytes.HasPrefix(m.Data, []byte(ZstdMagic)) {
		return m.Data, nil
	}
	if *buffer, err = e.Expand(*buffer, m.Data, "zstd", 0); err != nil {
		return nil, fmt.Errorf("a compressed message is damaged (%v)", err) //nolint:errorlint // an io.EOF must not pass for a recording's end
	}
	return *buffer, nil
}
