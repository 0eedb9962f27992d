package ros

import (
	"encoding/binary"
	"encoding/json"
	"math"

	"github.com/fxamacker/cbor/v2"
)

// Number is a float that reads null as NaN. That is how rosbridge sends NaN and the infinities in
// JSON, and it must not pass for zero.
type Number float64

// UnmarshalJSON accepts a number or null.
func (n *Number) UnmarshalJSON(data []byte) error { return n.decode(json.Unmarshal, data) }

// UnmarshalCBOR accepts a number or null.
func (n *Number) UnmarshalCBOR(data []byte) error { return n.decode(cbor.Unmarshal, data) }

func (n *Number) decode(unmarshal func([]byte, any) error, data []byte) error {
	*n = Number(math.NaN()) // null leaves it so
	return unmarshal(data, (*float64)(n))
}

// The tags of RFC 8746 for the typed arrays that rosbridge sends.
const (
	littleEndianFloat32 = 85
	littleEndianFloat64 = 86
)

// typedArray returns the numbers of a typed array, or false if data is none with this tag.
func typedArray[T float32 | float64](data []byte, number uint64) ([]T, bool) {
	var (
		tag    cbor.RawTag
		packed []byte
	)
	if cbor.Unmarshal(data, &tag) != nil || tag.Number != number || cbor.Unmarshal(tag.Content, &packed) != nil {
		return nil, false
	}
	values := make([]T, len(packed)/binary.Size(T(0)))
	_, err := binary.Decode(packed, binary.LittleEndian, values)
	return values, err == nil
}

// Bytes is an array of uint8. It may share the memory that it was decoded from.
type Bytes []byte

// UnmarshalCBOR accepts a byte string or an array, and copies no string as long as a frame.
func (b *Bytes) UnmarshalCBOR(data []byte) error {
	const longString, headSize = 0x5a, 5 // RFC 8949: major type 2, and its length in four bytes
	if len(data) >= headSize && data[0] == longString {
		*b = data[headSize:]
		return nil
	}
	return cbor.Unmarshal(data, (*[]byte)(b))
}

// Floats is an array of float64.
type Floats []float64

// UnmarshalCBOR accepts a plain or a typed array.
func (f *Floats) UnmarshalCBOR(data []byte) error {
	var typed bool
	if *f, typed = typedArray[float64](data, littleEndianFloat64); typed {
		return nil
	}
	return cbor.Unmarshal(data, (*[]float64)(f))
}

// Ranges is an array of float32, in which null is NaN.
type Ranges []float32

// UnmarshalJSON accepts an array of numbers and nulls.
func (r *Ranges) UnmarshalJSON(data []byte) error { return r.decode(json.Unmarshal, data) }

// UnmarshalCBOR accepts a plain or a typed array.
func (r *Ranges) UnmarshalCBOR(data []byte) error {
	var typed bool
	if *r, typed = typedArray[float32](data, littleEndianFloat32); typed {
		return nil
	}
	return r.decode(cbor.Unmarshal, data)
}

func (r *Ranges) decode(unmarshal func([]byte, any) error, data []byte) error {
	var numbers []Number
	err := unmarshal(data, &numbers)
	*r = make(Ranges, len(numbers))
	for i, number := range numbers {
		(*r)[i] = float32(number)
	}
	return err
}
