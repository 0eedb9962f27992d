package depth

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"unsafe"
)

// Millimetre is the unit of integer depth when nobody states another (REP 118).
const Millimetre = 0.001

// Calibration is what the user says about a camera. Every source passes its frames through one.
// The zero value adds nothing to what the source states.
type Calibration struct {
	Intrinsics Intrinsics // replaces the source's
	Unit       float64    // metres; replaces the source's
	// Nominal gives a camera model's typical intrinsics, for frames that would otherwise have none.
	Nominal func(width, height int) (Intrinsics, error)
}

// Encoding is the number type of raw pixels.
type Encoding uint8

// The encodings. Integers are in millimetres and floats in metres, unless a unit is stated.
const (
	Uint16 Encoding = iota
	Float32
)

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
	rowBytes := 2 * raw.Width
	if raw.Encoding == Float32 {
		rowBytes *= 2
	}
	step := cmp.Or(raw.Step, rowBytes)
	if step < rowBytes || step > len(raw.Data) || len(raw.Data) < (raw.Height-1)*step+rowBytes {
		return fmt.Errorf("%d bytes in rows of %d do not fill a frame of %dx%d", len(raw.Data), step, raw.Width, raw.Height)
	}
	if err := f.Resize(raw.Width, raw.Height); err != nil {
		return err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if raw.BigEndian {
		order = binary.BigEndian
	}
	f.Unit, f.Intrinsics = raw.Unit, raw.Intrinsics
	for v := range raw.Height {
		row := raw.Data[v*step:][:rowBytes]
		if raw.Encoding == Float32 {
			decodeFloats(f.Row(v), row, order, cmp.Or(c.Unit, raw.Unit, 1)/Millimetre)
		} else {
			decodeIntegers(f.Row(v), row, raw.BigEndian)
		}
	}
	if raw.Encoding == Float32 {
		c.Unit = Millimetre
	}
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
			return err
		}
	}
	return f.Validate()
}

// Bytes returns pixels as little-endian bytes that share their memory.
// Every platform that depthwatch is built for is little-endian.
func Bytes(pix []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pix))), 2*len(pix))
}

func decodeIntegers(dst []uint16, src []byte, bigEndian bool) {
	if !bigEndian {
		copy(Bytes(dst), src)
		return
	}
	for u := range dst {
		dst[u] = binary.BigEndian.Uint16(src[2*u:])
	}
}

// decodeFloats scales to integers. NaN, infinities and what does not fit become "no reading".
func decodeFloats(dst []uint16, src []byte, order binary.ByteOrder, scale float64) {
	for u := range dst {
		value := float64(math.Float32frombits(order.Uint32(src[4*u:])))*scale + 0.5
		if !(value >= 1 && value < math.MaxUint16) {
			value = 0
		}
		dst[u] = uint16(value)
	}
}
