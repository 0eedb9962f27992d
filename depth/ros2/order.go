package ros2

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/depthwatch/depthwatch/depth/ros"
)

// restoreOrder mends the CDR prefix of a big-endian message. Cyclone DDS marks every sample as little-endian,
// having swapped the fields that it was told of, and it was told of none. So the message itself must show its order.
// A few poses make sense both ways, and are taken as the topic's last message was. It returns whether this one was swapped.
func restoreOrder(typeName string, data []byte, swapped bool) bool {
	const prefix, stamp = 4, 8
	if len(data) < prefix {
		return swapped
	}
	switch body := data[prefix:]; typeName {
	case ros.Pose2DType, ros.PoseType:
		big, little := absurd(body, binary.BigEndian), absurd(body, binary.LittleEndian)
		swapped = big < little || big == little && swapped
	case ros.TFMessageType, stringType:
		swapped = lengthIsSwapped(body)
	default: // it begins with a header
		swapped = lengthIsSwapped(body[min(stamp, len(body)):])
	}
	if swapped {
		data[1] = 0
	}
	return swapped
}

// lengthIsSwapped takes data that begins with the length of a list or a string.
func lengthIsSwapped(data []byte) bool {
	if len(data) < 4 {
		return false
	}
	length := binary.LittleEndian.Uint32(data)
	return int64(length) > min(int64(len(data)), 1<<24-1) && bits.ReverseBytes32(length) < length
}

// absurd counts the doubles that no pose holds. Read in the wrong order, a double takes its exponent from its last digits.
func absurd(doubles []byte, order binary.ByteOrder) (count int) {
	for ; len(doubles) >= 8; doubles = doubles[8:] {
		if size := math.Abs(math.Float64frombits(order.Uint64(doubles))); size != 0 && !(1e-20 < size && size < 1e8) {
			count++
		}
	}
	return count
}
