package ros

import (
	"encoding/json"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// Header is std_msgs/Header. As a [Message], it reads the start of any message that has one.
type Header struct {
	// Stamp is the time of capture on the sender's clock. It is zero where the sender left it out.
	Stamp   time.Time
	FrameID string
}

// Stamped is a message with a header.
type Stamped interface {
	Message
	Head() Header
}

func (h *Header) read(w wire) wire {
	w.header(h)
	return w
}

func (w *wire) header(h *Header) {
	if !w.cdr {
		w.uint32() // the sequence number
	}
	h.Stamp = stamp(int64(w.uint32()), int64(w.uint32()))
	w.string(&h.FrameID)
}

func stamp(seconds, nanoseconds int64) time.Time {
	if seconds == 0 && nanoseconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, nanoseconds).UTC()
}

// UnmarshalJSON takes the stamp in either ROS's spelling.
func (h *Header) UnmarshalJSON(data []byte) error { return h.decode(json.Unmarshal, data) }

// UnmarshalCBOR takes the stamp in either ROS's spelling.
func (h *Header) UnmarshalCBOR(data []byte) error { return h.decode(cbor.Unmarshal, data) }

func (h *Header) decode(unmarshal func([]byte, any) error, data []byte) error {
	var fields struct {
		Stamp   struct{ Secs, Nsecs, Sec, Nanosec int64 }
		FrameID string `json:"frame_id"`
	}
	err := unmarshal(data, &fields)
	s := fields.Stamp
	*h = Header{Stamp: stamp(s.Secs+s.Sec, s.Nsecs+s.Nanosec), FrameID: fields.FrameID}
	return err
}
