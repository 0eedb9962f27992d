package ros

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/depthwatch/depthwatch/depth"
)

// isPacked reports whether m is of the zstd transport: the fields of an Image, and its pixels compressed.
func (m *CompressedImage) isPacked() bool { return m.Format == "zstd" || m.Format == "zlib" }

// packedImage returns the image, with its data still compressed.
func (m *CompressedImage) packedImage() (Image, error) {
	w := wire{data: m.Data}
	image := Image{Height: w.uint32(), Width: w.uint32(), IsBigEndian: w.uint8(), Step: w.uint32()}
	if w.string(&image.Encoding); w.short {
		return Image{}, errors.New("the zstd image is cut off")
	}
	image.Data = m.Data[w.at:]
	return image, nil
}

func (m *CompressedImage) decodePacked(f *depth.Frame, in depth.Intrinsics, c depth.Calibration) error {
	const widestRow = 8 * depth.MaxSide // bytes
	image, err := m.packedImage()
	if err = cmp.Or(err, image.Check(), depth.CheckSize(int(image.Width), int(image.Height))); err != nil {
		return err
	}
	if image.Data, err = m.unpacker.unpack(image.Data, int(min(image.Step, widestRow)*image.Height)); err != nil {
		return fmt.Errorf("the zstd image is cut off or damaged (%v)", err) //nolint:errorlint // an io.EOF must not pass for a recording's end
	}
	return image.Decode(f, in, c)
}

// An unpacker keeps its memory from one image to the next.
type unpacker struct {
	pixels []byte
	zstd   *zstd.Decoder
}

func (u *unpacker) unpack(packed []byte, size int) ([]byte, error) {
	stream, err := u.open(packed)
	if err != nil {
		return nil, err
	}
	u.pixels = slices.Grow(u.pixels[:0], size)[:size]
	if _, err := io.ReadFull(stream, u.pixels); err != nil {
		return nil, err
	}
	if _, err := stream.Read(make([]byte, 1)); err != io.EOF { // which checks the sum
		return nil, cmp.Or(err, errors.New("it has more pixels than it states"))
	}
	return u.pixels, nil
}

// open goes by the stream's first byte: whatever its name, the transport began by packing with gzip.
func (u *unpacker) open(packed []byte) (stream io.Reader, err error) {
	const maxWindow = 32 << 20 // the largest frame
	source := bytes.NewReader(packed)
	switch {
	case bytes.HasPrefix(packed, []byte{0x1f}):
		return gzip.NewReader(source)
	case bytes.HasPrefix(packed, []byte{0x78}):
		return zlib.NewReader(source)
	case u.zstd == nil: // with one decoder it starts no goroutine, and needs no closing
		if u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
			return nil, err
		}
	}
	return u.zstd, u.zstd.Reset(source)
}
