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

// usualChunk is the most memory, in bytes, that a file's word alone can claim for each core.
const usualChunk = 16 << 20

// Expander decompresses, and keeps its decoders for the next time. The zero value is ready to use.
type Expander struct {
	source bytes.Reader
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
}

// Expand decompresses packed into old's memory, and refuses more than limit bytes. With another error
// it returns what came before it.
func (e *Expander) Expand(old, packed []byte, compression string, limit int) ([]byte, error) {
	e.source.Reset(packed)
	reader, err := e.Reader(&e.source, compression)
	if err != nil {
		return old[:0], err
	}
	data := old[:0]
	if cap(data) <= limit && limit <= usualChunk {
		data = make([]byte, 0, limit+limit/8+1) // with room for the next chunk, which is seldom the same size
	}
	for len(data) <= limit {
		if len(data) == cap(data) { // memory is taken only as data arrive
			data = append(make([]byte, 0, min(max(4*len(data)+1, 1<<20), limit+1)), data...)
		}
		n, err := reader.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if err == io.EOF && len(data) <= limit { // a wrapped one is a stream that ends early
			return data, nil
		}
		if err != nil && len(data) <= limit {
			return data, err
		}
	}
	return data[:0], fmt.Errorf("it expands beyond its limit of %d bytes", limit)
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

// isWrapped reports whether the recorder compressed a message alone. Only ROS 2 recorders do, and CDR
// never begins as zstd does.
func isWrapped(m Message) bool {
	return m.Topic.Serialisation == ros.CDR && bytes.HasPrefix(m.Data, []byte(ZstdMagic))
}

// Unwrap returns a message's serialised form, expanded into buffer's memory if need be.
func (e *Expander) Unwrap(buffer *[]byte, m Message) (data []byte, err error) {
	const maxWrapped = 64 << 20 // a coloured cloud of 1920x1080
	if !isWrapped(m) {
		return m.Data, nil
	}
	if *buffer, err = e.Expand(*buffer, m.Data, "zstd", maxWrapped); err != nil {
		return nil, fmt.Errorf("a compressed message is damaged (%v)", err) //nolint:errorlint // an io.EOF must not pass for a recording's end
	}
	return *buffer, nil
}

// UnwrapStart is like Unwrap, but may stop once it has enough for a header.
func (e *Expander) UnwrapStart(buffer *[]byte, m Message) ([]byte, error) {
	if !isWrapped(m) {
		return m.Data, nil
	}
	e.source.Reset(m.Data)
	reader, err := e.Reader(&e.source, "zstd")
	if err != nil {
		return nil, err
	}
	*buffer = slices.Grow((*buffer)[:0], 2*MaxName)[:2*MaxName]
	n, _ := io.ReadFull(reader, *buffer) // too little shows when it is unmarshalled
	return (*buffer)[:n], nil
}
