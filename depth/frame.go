package depth

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Limits of a frame's size, well above any depth camera's. Readers check them before allocating.
const (
	MaxSide   = 4096
	MaxPixels = 4 << 20
)

// ErrNotDepth marks an image that holds something else, such as colour, 8-bit grey or infrared.
var ErrNotDepth = errors.New("not depth")

// ErrTooLarge marks a frame beyond [MaxSide] or [MaxPixels].
var ErrTooLarge = errors.New("it is beyond the size limits")

// Origin tells a real camera from a stand-in, so that a replay is never taken for the present.
type Origin string

// The origins of frames and reports.
const (
	Camera    Origin = "camera"
	Recording Origin = "recording"
	Simulator Origin = "simulator"
)

// Frame is one depth image.
type Frame struct {
	// Pix holds distances along the optical axis, in multiples of Unit: pixel (u, v) is
	// Pix[v*Stride+u]. Both 0 and 65535 mean no reading.
	Pix           []uint16
	Width, Height int
	Stride        int     // pixels from the start of one row to the next
	Unit          float64 // metres
	Intrinsics    Intrinsics

	// Time is when the frame was captured: on this machine's clock for a live source, and on the
	// recording's for a recording. It is zero for a file without times.
	Time      time.Time
	Lag       time.Duration // from Time to its arrival, for a live source
	Origin    Origin
	Sensor    string    // its name under `sensors`; empty for the main camera
	Placement Placement // zero unless the source says where the camera sits
	Name      string    // the file that held the frame, where each has its own
}

// CheckSize refuses an empty image and one beyond [MaxSide] or [MaxPixels].
func CheckSize(width, height int) error {
	switch {
	case width < 1 || height < 1:
		return fmt.Errorf("a frame of %dx%d is refused: it is empty", width, height)
	case width > MaxSide || height > MaxSide || width*height > MaxPixels:
		return fmt.Errorf("a frame of %dx%d is refused: %w of %d a side and %d pixels", width, height, ErrTooLarge, MaxSide, MaxPixels)
	}
	return nil
}

// Resize makes f a packed image of the given size, reusing its memory. The pixels are left undefined.
func (f *Frame) Resize(width, height int) error {
	if err := CheckSize(width, height); err != nil {
		return err
	}
	f.Pix = slices.Grow(f.Pix[:0], width*height)[:width*height]
	f.Width, f.Height, f.Stride = width, height, width
	return nil
}

// Row returns row v without its padding.
func (f *Frame) Row(v int) []uint16 {
	return f.Pix[v*f.Stride:][:f.Width]
}

// CopyFrom makes f an independent copy of other, reusing f's memory.
func (f *Frame) CopyFrom(other *Frame) {
	pix := f.Pix[:0]
	pix = append(pix, other.Pix...)
	*f = *other
	f.Pix = pix
}

// Clone returns a copy that stays valid after the source has moved on.
func (f *Frame) Clone() *Frame {
	clone := new(Frame)
	clone.CopyFrom(f)
	return clone
}

// Validate reports whether f is whole: its pixels fill its size, and it has a unit and fitting intrinsics.
func (f *Frame) Validate() error {
	if err := CheckSize(f.Width, f.Height); err != nil {
		return err
	}
	if f.Stride < f.Width || f.Stride > len(f.Pix) || len(f.Pix) < (f.Height-1)*f.Stride+f.Width {
		return fmt.Errorf("%d pixels at a stride of %d do not fill a frame of %dx%d", len(f.Pix), f.Stride, f.Width, f.Height)
	}
	if !(f.Unit >= 1e-6 && f.Unit <= 1) {
		return &CalibrationError{fmt.Errorf("a depth unit of %g m is impossible: give --depth-unit in metres, such as 0.001", f.Unit)}
	}
	if err := f.Intrinsics.check(f.Width, f.Height); err != nil {
		return &CalibrationError{err}
	}
	return nil
}
