// Package ros holds the ROS messages that depthwatch understands, and turns them into frames,
// scans and intrinsics.
//
// Fill a message with [Unmarshal] from ROS 1's or ROS 2's serialisation, or with a JSON or CBOR
// decoder from rosbridge: the json tags are the ROS field names. Fields that depthwatch has no use
// for are left out.
package ros

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
)

// Serialisation is a binary form of ROS messages.
type Serialisation uint8

// The serialisations.
const (
	ROS1 Serialisation = iota // packed and little-endian
	CDR                       // ROS 2: a four-byte prefix, then aligned fields in either byte order
)

// Message is a pointer to one of this package's message types.
type Message interface {
	// read returns the wire as it stands after the message. Passing it by value keeps it off the heap.
	read(w wire) wire
}

// Unmarshal fills m from a serialised message. An image's Data shares data's memory, and a message
// that is used again allocates nothing.
func Unmarshal(s Serialisation, data []byte, m Message) error {
	w := wire{data: data}
	if s == CDR {
		const prefix = 4
		if len(data) < prefix || data[0] != 0 || data[1] > 1 {
			return errors.New("not a serialised ROS 2 message: it lacks the CDR prefix")
		}
		w = wire{data: data[prefix:], cdr: true, bigEndian: data[1] == 0}
	}
	if m.read(w).short {
		return fmt.Errorf("%d bytes are no whole %s message", len(data), strings.TrimPrefix(fmt.Sprintf("%T", m), "*ros."))
	}
	return nil
}

// The types that depthwatch understands, as [TypeName] spells them.
const (
	ImageType                     = "sensor_msgs/Image"
	CompressedImageType           = "sensor_msgs/CompressedImage"
	PointCloud2Type               = "sensor_msgs/PointCloud2"
	CameraInfoType                = "sensor_msgs/CameraInfo"
	LaserScanType                 = "sensor_msgs/LaserScan"
	TFMessageType                 = "tf2_msgs/TFMessage"
	Pose2DType                    = "geometry_msgs/Pose2D"
	PoseType                      = "geometry_msgs/Pose"
	PoseStampedType               = "geometry_msgs/PoseStamped"
	PoseWithCovarianceStampedType = "geometry_msgs/PoseWithCovarianceStamped"
	OdometryType                  = "nav_msgs/Odometry"
)

// TypeName returns a message type as ROS 1 spells it: sensor_msgs/msg/Image becomes sensor_msgs/Image.
func TypeName(name string) string {
	if name == "tf/tfMessage" { // the same fields, from before tf2
		return TFMessageType
	}
	return strings.Replace(name, "/msg/", "/", 1)
}

// wire reads fields in turn. Past the end it gives zeros and sets short.
type wire struct {
	data           []byte
	at             int
	cdr, bigEndian bool
	short          bool
}

func (w *wire) take(size int) []byte {
	if w.short || size > len(w.data)-w.at {
		w.short = true
		return nil
	}
	w.at += size
	return w.data[w.at-size : w.at]
}

// unsigned reads an integer of 1, 4 or 8 bytes.
func (w *wire) unsigned(size int) uint64 {
	if w.cdr {
		w.take(-w.at & (size - 1))
	}
	var word [8]byte
	copy(word[:], w.take(size))
	if w.bigEndian {
		return binary.BigEndian.Uint64(word[:]) >> (64 - 8*size)
	}
	return binary.LittleEndian.Uint64(word[:])
}

func (w *wire) uint8() uint8     { return uint8(w.unsigned(1)) }
func (w *wire) uint32() uint32   { return uint32(w.unsigned(4)) }
func (w *wire) float32() float32 { return math.Float32frombits(w.uint32()) }
func (w *wire) float64() float64 { return math.Float64frombits(w.unsigned(8)) }
func (w *wire) number() Number   { return Number(w.float64()) }
func (w *wire) bytes() []byte    { return w.take(int(w.uint32())) }

// string leaves s alone if it already holds the text, which spares an allocation a message.
func (w *wire) string(s *string) {
	text := w.bytes()
	if n := len(text); w.cdr && n > 0 && text[n-1] == 0 {
		text = text[:n-1]
	}
	if *s != string(text) {
		*s = string(text)
	}
}

// floats reads count numbers into old's memory.
func (w *wire) floats(old Floats, count int) Floats {
	values := old[:0]
	for ; count > 0 && !w.short; count-- {
		values = append(values, w.float64())
	}
	return values
}

// String is std_msgs/String.
type String struct {
	Data string `json:"data"`
}

func (m *String) read(w wire) wire {
	w.string(&m.Data)
	return w
}

// Float32 is std_msgs/Float32.
type Float32 struct {
	Data float32 `json:"data"`
}

func (m *Float32) read(w wire) wire {
	m.Data = w.float32()
	return w
}
