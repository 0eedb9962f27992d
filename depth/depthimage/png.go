package depthimage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"sync"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/depthimage/internal/inflate"
)

const (
	pngMagic = "\x89PNG\r\n\x1a\n"
	// HeadSize is how many of a file's first bytes [CheckHead] needs.
	HeadSize = len(pngMagic) + 25
)

// pngDecoder is the memory that decoding needs, kept from one image to the next.
type pngDecoder struct {
	deflated []byte
	inflater inflate.Decoder
}

var pngDecoders = sync.Pool{New: func() any { return new(pngDecoder) }}

// CheckHead refuses a PNG that is not 16-bit grey from its first bytes, which spares reading the
// colour pictures among a folder's frames. It passes everything else.
func CheckHead(head []byte) error {
	if len(head) < HeadSize || !bytes.HasPrefix(head, []byte(pngMagic+"\x00\x00\x00\x0dIHDR")) {
		return nil
	}
	const grey = 0
	switch bitDepth, colourType := head[24], head[25]; {
	case colourType != grey:
		return notDepth("a colour or colourised PNG")
	case bitDepth != 16:
		return notDepth(fmt.Sprintf("a PNG of %d-bit grey", bitDepth))
	}
	return nil
}

// DecodePNG sets f's size and pixels from a 16-bit grey PNG, and leaves its other fields alone.
// In steady use it allocates nothing.
func DecodePNG(f *depth.Frame, data []byte) error {
	if !bytes.HasPrefix(data, []byte(pngMagic)) {
		return errors.New("the image is no PNG")
	}
	if err := CheckHead(data); err != nil {
		return err
	}
	d := pngDecoders.Get().(*pngDecoder)
	defer pngDecoders.Put(d)
	header, err := d.gather(data[len(pngMagic):])
	if err != nil {
		return err
	}
	if err := f.Resize(int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:]))); err != nil {
		return err
	}
	if interlaced := header[12] != 0; interlaced {
		err = decodeInterlaced(f, data)
	} else {
		err = d.inflate(f)
	}
	if err != nil {
		return fmt.Errorf("the PNG is damaged: %w", err)
	}
	return nil
}

// gather verifies the chunks, joins the pixel data in d.deflated, and returns the header's content.
func (d *pngDecoder) gather(chunks []byte) (header []byte, err error) {
	const framing, headerSize = 12, 13 // length, type and checksum; IHDR
	d.deflated = d.deflated[:0]
	for len(chunks) >= framing {
		size := int(binary.BigEndian.Uint32(chunks))
		if size > len(chunks)-framing {
			break
		}
		kind, content := string(chunks[4:8]), chunks[8:8+size]
		switch {
		case crc32.ChecksumIEEE(chunks[4:8+size]) != binary.BigEndian.Uint32(chunks[8+size:]):
			return nil, errors.New("the PNG is damaged: a checksum is wrong")
		case header == nil && (kind != "IHDR" || size != headerSize):
			return nil, errors.New("the PNG is damaged: it has no header")
		case header == nil:
			header = content
		case kind == "IDAT":
			d.deflated = append(d.deflated, content...)
		case kind == "IEND":
			return header, nil
		}
		chunks = chunks[framing+size:]
	}
	return nil, errCutOff
}

// inflate skips zlib's framing, as the chunks' checksums already cover the same bytes.
func (d *pngDecoder) inflate(f *depth.Frame) error {
	const zlibHeader = 2
	size := 1 + 2*f.Width // a filter type, then the pixels
	rows, err := d.inflater.Inflate(d.deflated[min(zlibHeader, len(d.deflated)):], size*f.Height)
	if err != nil {
		return err
	}
	above := depth.Bytes(f.Row(0)) // zeros for the first row, until it is written
	clear(above)
	for v := range f.Height {
		row := rows[v*size:][:size]
		if err := unfilter(row[0], row[1:], above); err != nil {
			return err
		}
		depth.FromBigEndian(f.Row(v), row[1:])
		above = row[1:]
	}
	return nil
}

// decodeInterlaced leaves a layout that no camera writes to the standard library.
func decodeInterlaced(f *depth.Frame, data []byte) error {
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return err
	}
	grey, ok := picture.(*image.Gray16)
	if !ok {
		return errors.New("it is both interlaced and transparent")
	}
	depth.FromBigEndian(f.Pix, grey.Pix)
	return nil
}
