// Package wire is what the sidecar and depthwatch-gocv say to each other.
//
// The sidecar writes one [Request] in JSON to the child's standard input and holds that open; its end
// tells the child to stop, even when the sidecar was killed. The child writes frames and a last word
// to [Descriptor], as OpenCV's libraries print to standard output.
package wire

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/depthwatch/depthwatch/depth"
)

// Descriptor is the child's file for messages.
const Descriptor = 3

// Request says what to capture.
type Request struct {
	Spec               string // a device, a GStreamer pipeline, an image sequence or a video file
	Width, Height, FPS int    // zero leaves each to the device
	Loop               bool   // repeats a recording
}

// Failure is the child's last word: why it stops.
type Failure struct {
	Reason   string
	Hopeless bool // another try would end the same way
}

func (f *Failure) Error() string { return f.Reason }

// ErrEnded is the last word after a recording's last frame.
var ErrEnded = errors.New("the recording has ended")

// ErrGarbled means that the two programs do not understand each other.
var ErrGarbled = errors.New("depthwatch-gocv is of another version: build it again")

// The kinds of message. Change them when the header changes.
const (
	cameraFrame = 0xd3907100 + iota
	recordedFrame
	ended
	failure
	hopelessFailure
	stamp // of the frame that follows
)

const maxReason = 4 << 10

// header comes before Width*Height pixels, or before Width bytes of a reason.
type header struct {
	Kind, Width, Height uint32
	Value               float64 // a frame's unit, or zero when the backend does not say; a stamp's seconds
}

func write(w io.Writer, h header, body []byte) error {
	if err := binary.Write(w, binary.LittleEndian, h); err != nil {
		return err
	}
	_, err := w.Write(body)
	return err
}

// WriteFrame sends a packed frame's pixels, unit and origin, and its time on the driver's clock if it has one.
func WriteFrame(w io.Writer, f *depth.Frame) error {
	if !f.Time.IsZero() {
		if err := write(w, header{Kind: stamp, Value: float64(depth.UnixTimeOf(f.Time))}, nil); err != nil {
			return err
		}
	}
	h := header{cameraFrame, uint32(f.Width), uint32(f.Height), f.Unit}
	if f.Origin == depth.Recording {
		h.Kind = recordedFrame
	}
	return write(w, h, depth.Bytes(f.Pix))
}

// WriteEnd sends the last word: [ErrEnded], a [*Failure], or any other error as one that may pass.
func WriteEnd(w io.Writer, err error) error {
	reason := []byte(err.Error())
	reason = reason[:min(len(reason), maxReason)]
	h := header{Kind: failure, Width: uint32(len(reason))}
	if errors.Is(err, ErrEnded) {
		h.Kind = ended
	} else if f, ok := errors.AsType[*Failure](err); ok && f.Hopeless {
		h.Kind = hopelessFailure
	}
	return write(w, h, reason)
}

// ReadFrame reads the next frame into f, reusing its memory, or returns the last word as an error.
func ReadFrame(r io.Reader, f *depth.Frame) error {
	h := header{Kind: stamp}
	for h.Kind == stamp {
		f.Time = depth.UnixTime(h.Value).Time()
		if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
			return err
		}
	}
	switch {
	case h.Kind == ended:
		return ErrEnded
	case (h.Kind == failure || h.Kind == hopelessFailure) && h.Width <= maxReason:
		reason := make([]byte, h.Width)
		if _, err := io.ReadFull(r, reason); err != nil {
			return err
		}
		return &Failure{Reason: string(reason), Hopeless: h.Kind == hopelessFailure}
	case h.Kind == cameraFrame:
		f.Origin = depth.Camera
	case h.Kind == recordedFrame:
		f.Origin = depth.Recording
	default:
		return ErrGarbled
	}
	if err := f.Resize(int(h.Width), int(h.Height)); err != nil {
		return err
	}
	f.Unit = h.Value
	_, err := io.ReadFull(r, depth.Bytes(f.Pix))
	return err
}
