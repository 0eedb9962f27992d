package depth

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

// Millimetre is the unit of integer depth when nobody states another (REP 118).
const Millimetre = 0.001

// TooNear is the depth, in metres, that stands for "too near to measure" (-Inf in REP 117).
// No camera measures so near, and anything less is no reading.
const TooNear = 0.05

// Calibration is what the user says about a camera. Every source passes its frames through one.
// The zero value adds nothing to what the source states.
type Calibration struct {
	Intrinsics Intrinsics // replaces the source's
	Rectified  Intrinsics // replaces Intrinsics for images that are named as rectified
	Unit       float64    // metres; replaces the source's
	// Nominal gives a camera model's typical intrinsics, for frames that would otherwise have none.
	Nominal func(width, height int) (Intrinsics, error)
}

// For returns the calibration of images that are rectified, or not.
func (c Calibration) For(rectified bool) Calibration {
	if rectified {
		c.Intrinsics = cmp.Or(c.Rectified, c.Intrinsics)
	}
	return c
}

// Encoding is the number type of raw pixels.
type Encoding uint8

// The encodings. Integers are in millimetres and floats in metres, unless a unit is stated.
const (
	Uint16 Encoding = iota
	Float32
	Float64
)

// Size returns the bytes of one pixel.
func (e Encoding) Size() int { return 2 << e }

// CalibrationError says that a frame's pixels are whole, but its intrinsics or unit are missing or
// cannot be right. The next frame will fare no better until the user gives a flag.
type CalibrationError struct{ Err error }

func (e *CalibrationError) Error() string { return e.Err.Error() }
func (e *CalibrationError) Unwrap() error { return e.Err }

// Decimal widens a float32 to the shortest decimal that it stands for, so that a camera's unit of
// float32(0.001) is [Millimetre] and not 0.0010000000475.
func Decimal(value float32) float64 {
	var digits [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(value), 'g', -1, 32)), 64)
	return wide
}

// Raw is an image as it lies in a message or a file, with whatever its source states about it.
type Raw struct {
	Data          []byte
	Width, Height int
	Step          int // bytes from one row to the next; zero for packed rows
	Encoding      Encoding
	BigEndian     bool
	Unit          float64    // zero when not stated
	Intrinsics    Intrinsics // zero when not stated
}

// Decode copies raw into f, reusing f's memory, and completes it. Floats become millimetres.
// It leaves f's time, origin and name alone.
func (c Calibration) Decode(f *Frame, raw Raw) error {
	if err := CheckSize(raw.Width, raw.Height); err != nil {
		return err
	}
	rowBytes := raw.Encoding.Size() * raw.Width
	step := cmp.Or(raw.Step, rowBytes)
	if step < rowBytes || step > len(raw.Data) || len(raw.Data) < (raw.Height-1)*step+rowBytes {
		return fmt.Errorf("%d bytes in rows of %d do not fill a frame of %dx%d", len(raw.Data), step, raw.Width, raw.Height)
	}
	if err := f.Resize(raw.Width, raw.Height); err != nil {
		return err
	}
	f.Unit, f.Intrinsics = raw.Unit, raw.Intrinsics
	if raw.Encoding == Uint16 {
		for v := range raw.Height {
			decodeIntegers(f.Row(v), raw.Data[v*step:][:rowBytes], raw.BigEndian)
		}
		return c.Complete(f)
	}
	unit := cmp.Or(c.Unit, raw.Unit, 1)
	var kept, far int
	for v := range raw.Height {
		k, n := decodeFloats(f.Row(v), raw.Data[v*step:][:rowBytes], raw.Encoding, raw.BigEndian, unit/Millimetre)
		kept, far = kept+k, far+n
	}
	// Floats in millimetres, taken for metres, would otherwise pass as a frame without readings.
	if far > 100*kept {
		return &CalibrationError{fmt.Errorf("at a depth unit of %g m the whole scene is over 65 m away: give --depth-unit in metres, such as 0.001 for floats in millimetres", unit)}
	}
	c.Unit = Millimetre
	return c.Complete(f)
}

// Complete settles the unit and intrinsics of a frame that holds its pixels and whatever its
// source states (zero where it states nothing), and validates the result.
func (c Calibration) Complete(f *Frame) error {
	f.Unit = cmp.Or(c.Unit, f.Unit, Millimetre)
	f.Intrinsics = cmp.Or(c.Intrinsics, f.Intrinsics)
	if f.Intrinsics.IsZero() && c.Nominal != nil {
		var err error
		if f.Intrinsics, err = c.Nominal(f.Width, f.Height); err != nil {
			return &CalibrationError{err}
		}
	}
	return f.Validate()
}

// Bytes returns pixels as little-endian bytes that share their memory.
// Every platform that depthwatch is built for is little-endian.
func Bytes(pix []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pix))), 2*len(pix))
}

// Adopt makes data the frame's memory, so that decoding packed 16-bit pixels from it copies nothing. It returns the
// memory that is now spare: the frame's own, or data if that lies at an odd address.
func (f *Frame) Adopt(data []byte) (spare []byte) {
	start := unsafe.Pointer(unsafe.SliceData(data))
	if uintptr(start)%2 != 0 {
		return data
	}
	spare, f.Pix = Bytes(f.Pix[:cap(f.Pix)]), unsafe.Slice((*uint16)(start), cap(data)/2)[:len(data)/2]
	return spare
}

// FromBigEndian fills pix from big-endian bytes, four pixels at a time.
func FromBigEndian(pix []uint16, src []byte) {
	const lowBytes = 0x00ff00ff00ff00ff
	dst := Bytes(pix)
	src = src[:len(dst)]
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		word := binary.LittleEndian.Uint64(src[i : i+8])
		binary.LittleEndian.PutUint64(dst[i:i+8], word&lowBytes<<8|word>>8&lowBytes)
	}
	for ; i < len(dst); i += 2 {
		dst[i], dst[i+1] = src[i+1], src[i]
	}
}

func decodeIntegers(dst []uint16, src []byte, bigEndian bool) {
	if bigEndian {
		FromBigEndian(dst, src)
	} else {
		copy(Bytes(dst), src)
	}
}

// decodeFloats scales to integers. -Inf becomes [TooNear]; NaN, +Inf and what does not fit become "no reading".
// It counts the readings kept, and those too far to keep. A run of one far value, which is how
// simulators draw the sky, is not counted.
func decodeFloats(dst []uint16, src []byte, encoding Encoding, bigEndian bool, scale float64) (kept, far int) {
	var previous float64
	for u := range dst {
		value := floatAt(src, u, encoding, bigEndian)*scale + 0.5
		dst[u] = 0
		switch {
		case value >= 1 && value < math.MaxUint16:
			dst[u] = uint16(value)
			kept++
		case math.IsInf(value, -1):
			dst[u] = TooNear / Millimetre
		case value >= math.MaxUint16 && value < math.MaxInt32:
			if previous != 0 && value != previous {
				far++
			}
			previous = value
		}
	}
	return kept, far
}

func floatAt(src []byte, u int, encoding Encoding, bigEndian bool) float64 {
	if encoding == Float32 {
		word := binary.LittleEndian.Uint32(src[4*u:])
		if bigEndian {
			word = bits.ReverseBytes32(word)
		}
		return float64(math.Float32frombits(word))
	}
	word := binary.LittleEndian.Uint64(src[8*u:])
	if bigEndian {
		word = bits.ReverseBytes64(word)
	}
	return math.Float64frombits(word)
}
