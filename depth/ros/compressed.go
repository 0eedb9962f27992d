package ros

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/depthimage"
)

// depthHeaderSize is the length of what compressedDepth puts before the image: a format number, and
// the two float32 that quantise floats.
const depthHeaderSize = 12

// CompressedImage is sensor_msgs/CompressedImage, from the transports compressedDepth (PNG or RVL),
// compressed (16-bit PNG or TIFF) and zstd.
type CompressedImage struct {
	Header Header `json:"header"`
	Format string `json:"format"` // such as "16UC1; compressedDepth png"
	Data   Bytes  `json:"data"`

	unpacker unpacker
}

func (m *CompressedImage) read(w wire) wire {
	w.header(&m.Header)
	w.string(&m.Format)
	m.Data = w.bytes()
	return w
}

// Head implements [Stamped].
func (m *CompressedImage) Head() Header { return m.Header }

// Check implements [Picture].
func (m *CompressedImage) Check() error {
	if m.isPacked() {
		image, err := m.packedImage()
		return cmp.Or(err, image.Check())
	}
	_, _, err := m.layout()
	return err
}

// layout returns the encoding before compression, and whether the data begin with compressedDepth's header.
func (m *CompressedImage) layout() (encoding depth.Encoding, hasHeader bool, err error) {
	name, transport, stated := strings.Cut(m.Format, ";")
	isPNG := bytes.HasPrefix(m.Data, []byte("\x89PNG"))
	if !stated && isPNG { // cv_bridge says only "png"
		return depth.Uint16, false, depthimage.CheckHead(m.Data)
	}
	encoding, err = pixelEncoding(strings.TrimSpace(name))
	switch {
	case err != nil:
		return 0, false, err
	case !isPNG && (!stated || strings.Contains(transport, "compressedDepth")):
		return encoding, true, nil
	case encoding != depth.Uint16 || strings.Contains(transport, "jpeg"):
		return 0, false, fmt.Errorf("%w: the format %.60q has lost the distances; use the compressedDepth topic", depth.ErrNotDepth, m.Format)
	}
	return encoding, false, depthimage.CheckHead(m.Data)
}

// Decode implements [Picture].
func (m *CompressedImage) Decode(f *depth.Frame, in depth.Intrinsics, c depth.Calibration) error {
	if m.isPacked() {
		return m.decodePacked(f, in, c)
	}
	encoding, hasHeader, err := m.layout()
	if err != nil {
		return err
	}
	f.Unit, f.Intrinsics = 0, in
	switch {
	case !hasHeader:
		return depthimage.Decode(f, m.Data, c)
	case len(m.Data) <= depthHeaderSize:
		return errors.New("the compressedDepth image is empty")
	case strings.Contains(m.Format, "rvl"):
		err = decodeRVL(f, m.Data[depthHeaderSize:])
	default:
		err = depthimage.DecodePNG(f, m.Data[depthHeaderSize:])
	}
	if err != nil {
		return err
	}
	if encoding == depth.Uint16 {
		return c.Complete(f)
	}
	return c.Decode(f, depth.Raw{Data: dequantise(f.Pix, m.Data), Width: f.Width, Height: f.Height, Encoding: depth.Float32, Intrinsics: in})
}

// dequantise turns inverse depths back into the sender's floats, with the header's two parameters.
func dequantise(inverse []uint16, header []byte) []byte {
	a := math.Float32frombits(binary.LittleEndian.Uint32(header[4:]))
	b := math.Float32frombits(binary.LittleEndian.Uint32(header[8:]))
	floats := make([]byte, 4*len(inverse))
	// The sender turns -Inf into b, which is negative and wraps round on x86. On ARM it becomes 0, and is lost.
	tooNear := uint16(int32(b))
	for i, value := range inverse {
		metres := a / (float32(value) - b)
		switch {
		case value == 0:
			continue
		case value == tooNear && b < 0:
			metres = float32(math.Inf(-1))
		}
		binary.LittleEndian.PutUint32(floats[4*i:], math.Float32bits(metres))
	}
	return floats
}
