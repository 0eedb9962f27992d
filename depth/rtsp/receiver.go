package rtsp

import (
	"time"

	"github.com/pion/rtp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

// A receiver turns one session's packets into dated frames.
type receiver struct {
	*stream
	mailbox  *depth.Mailbox
	feed     *redial.Feed
	unpacker *depacketiser

	rate      int       // of the RTP clock, in ticks a second
	timestamp uint32    // of the last packet
	stamp     time.Time // the same, counted on across the wrap; zero before the first
}

// receive takes the next packet, and fails when the session is to end.
func (r *receiver) receive(packet *rtp.Packet) error {
	if r.advance(packet.Timestamp) {
		// A frame's first packet is prompt even on a link that takes seconds for the whole.
		r.mailbox.Clock().Date("first packet", r.stamp, time.Now())
	}
	image, err := r.unpacker.add(packet)
	if err != nil {
		r.mailbox.Refuse(err)
	}
	if image.Data == nil {
		return nil
	}
	return r.feed.Put(r.stamp, func(f *depth.Frame) error {
		f.Origin = image.origin
		if err := r.calibration.Decode(f, image.Raw); err != nil {
			return err
		}
		return r.scene.Check(f)
	})
}

// advance moves the stamp on to a packet's timestamp, and reports whether that is a new one.
func (r *receiver) advance(timestamp uint32) bool {
	const anyStart = 1 << 20 // seconds, with room to run backwards
	ticks, first := int32(timestamp-r.timestamp), r.stamp.IsZero()
	if r.timestamp = timestamp; first {
		r.stamp = time.Unix(anyStart, 0)
	} else {
		r.stamp = r.stamp.Add(time.Duration(ticks) * time.Second / time.Duration(max(r.rate, 1)))
	}
	return first || ticks != 0
}
