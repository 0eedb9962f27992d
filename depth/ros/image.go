package ros

import (
	"fmt"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

// Picture is an [*Image], a [*CompressedImage] or a [*PointCloud2].
type Picture interface {
	Stamped
	// Check returns an error that matches [depth.ErrNotDepth] unless the message's encoding is one of depth.
	Check() error
	// Decode copies the pixels into f, reusing its memory, and completes f with the calibration. The
	// intrinsics are those of the stream's [CameraInfo], or zero. It leaves f's time, origin and name alone.
	Decode(f *depth.Frame, in depth.Intrinsics, c depth.Calibration) error
}

// NewPicture returns an empty message of a type in either ROS's spelling, or nil if it is no image.
func NewPicture(typeName string) Picture {
	switch TypeName(typeName) {
	case ImageType:
		return new(Image)
	case CompressedImageType:
		return new(CompressedImage)
	case PointCloud2Type:
		return new(PointCloud2)
	}
	return nil
}

// Image is sensor_msgs/Image.
type Image struct {
	Header      Header `json:"header"`
	Height      uint32 `json:"height"`
	Width       uint32 `json:"width"`
	Encoding    string `json:"encoding"`
	IsBigEndian uint8  `json:"is_bigendian"`
	Step        uint32 `json:"step"`
	Data        Bytes  `json:"data"`
	// Unit is the depth unit in metres that newer RealSense SDKs append to a ROS 1 message, or zero.
	Unit float32 `json:"-"`
}

func (m *Image) read(w wire) wire {
	w.header(&m.Header)
	m.Height, m.Width = w.uint32(), w.uint32()
	w.string(&m.Encoding)
	m.IsBigEndian, m.Step, m.Data, m.Unit = w.uint8(), w.uint32(), w.bytes(), 0
	if !w.cdr && len(w.data)-w.at == 4 {
		m.Unit = w.float32()
	}
	return w
}

// Head implements [Stamped].
func (m *Image) Head() Header { return m.Header }

// Check implements [Picture].
func (m *Image) Check() error {
	_, err := pixelEncoding(m.Encoding)
	return err
}

// Decode implements [Picture].
func (m *Image) Decode(f *depth.Frame, in depth.Intrinsics, c depth.Calibration) error {
	encoding, err := pixelEncoding(m.Encoding)
	if err != nil {
		return err
	}
	return c.Decode(f, depth.Raw{
		Data: m.Data, Width: int(m.Width), Height: int(m.Height), Step: int(m.Step),
		Encoding: encoding, BigEndian: m.IsBigEndian != 0, Unit: depth.Decimal(m.Unit), Intrinsics: in,
	})
}

func pixelEncoding(name string) (depth.Encoding, error) {
	switch {
	case strings.EqualFold(name, "16UC1"), strings.EqualFold(name, "mono16"):
		return depth.Uint16, nil
	case strings.EqualFold(name, "32FC1"):
		return depth.Float32, nil
	case strings.EqualFold(name, "64FC1"):
		return depth.Float64, nil
	}
	return 0, fmt.Errorf("%w: the encoding is %.40q; use a topic of 16UC1, mono16 or 32FC1", depth.ErrNotDepth, name)
}
