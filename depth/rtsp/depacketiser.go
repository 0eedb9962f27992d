package rtsp

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/pion/rtp"

	"github.com/depthwatch/depthwatch/depth"
)

// Each packet of rtpgstpay starts with eight bytes:
//
//	0     0x80: the buffer begins with caps; 0x70: the version of the caps that it follows
//	1     not zero for an event, which holds no pixels
//	4-7   this fragment's offset in the buffer, big-endian
//
// The RTP marker ends a buffer.
const (
	headerSize = 8
	capsFlag   = 0x80

	maxCapsSize   = 16 << 10
	maxBufferSize = 2*depth.MaxPixels + 2*depth.MaxSide + maxCapsSize // with padded rows
)

var (
	errLostPackets = errors.New("a frame lost packets and was dropped: the link or the sender cannot keep up")
	errBadCaps     = errors.New("the stream's caps are damaged")
)

// A depacketiser joins the packets of rtpgstpay into frames.
type depacketiser struct {
	caps    image
	capsErr error // why the current caps are of no use
	version byte  // of caps

	buffer   []byte
	filling  bool   // buffer is the unbroken start of a frame
	started  bool   // a buffer's first packet has been seen; joining part-way through one is no loss
	skipping bool   // the rest of a frame that is already counted as lost
	sequence uint16 // of the previous packet
}

// newDepacketiser starts with the caps in the session's description.
func newDepacketiser(fmtp map[string]string) (*depacketiser, error) {
	text, err := base64.StdEncoding.DecodeString(strings.Trim(fmtp["caps"], `"`))
	if err != nil || len(text) == 0 || len(text) > maxCapsSize {
		return nil, errBadCaps
	}
	d := new(depacketiser)
	if version := strings.Trim(fmtp["capsversion"], `"`); len(version) == 1 {
		d.version = version[0] - '0'
	}
	d.caps, err = parseCaps(string(text))
	return d, err
}

// add takes the next packet. It returns an image, valid until the next call, when the packet ends a
// whole frame, and an error once for each frame that is lost or unusable. One packet can cause both.
func (d *depacketiser) add(packet *rtp.Packet) (image, error) {
	follows := packet.SequenceNumber == d.sequence+1
	d.sequence = packet.SequenceNumber
	payload := packet.Payload
	if len(payload) < headerSize {
		return image{}, d.lose(packet.Marker)
	}
	var lost error
	switch offset := int64(binary.BigEndian.Uint32(payload[4:])); {
	case offset == 0:
		if d.filling {
			lost = errLostPackets
		}
		d.buffer, d.filling, d.started, d.skipping = d.buffer[:0], true, true, false
	// Offsets alone would splice two frames across a gap of exactly one frame's length.
	case !d.filling || !follows || offset != int64(len(d.buffer)) || offset+int64(len(payload)) > maxBufferSize:
		return image{}, d.lose(packet.Marker)
	}
	d.buffer = append(d.buffer, payload[headerSize:]...)
	if !packet.Marker {
		return image{}, lost
	}
	d.filling = false
	if payload[1] != 0 {
		return image{}, lost
	}
	whole, err := d.finish(payload[0])
	if err != nil {
		return image{}, err
	}
	return whole, lost
}

// lose abandons the frame in hand; last tells that this was its last packet.
func (d *depacketiser) lose(last bool) error {
	counted := d.skipping || !d.started
	d.filling, d.skipping = false, !last
	if counted {
		return nil
	}
	return errLostPackets
}

func (d *depacketiser) finish(flags byte) (image, error) {
	data, version := d.buffer, flags>>4&7
	if flags&capsFlag != 0 {
		text, rest, ok := cutCaps(data)
		if !ok {
			return image{}, errBadCaps
		}
		d.caps, d.capsErr = parseCaps(string(text))
		data, d.version = rest, version
	}
	switch {
	case len(data) == 0:
		return image{}, nil
	case version != d.version:
		return image{}, fmt.Errorf("the stream changed to caps %d, which were lost: give rtpgstpay config-interval=1", version)
	case d.capsErr != nil:
		return image{}, d.capsErr
	}
	return d.caps.with(data)
}

// cutCaps splits off leading caps. Their length comes first, in groups of seven bits from the highest.
func cutCaps(data []byte) (text, rest []byte, ok bool) {
	size := 0
	for i, b := range data {
		if size = size<<7 | int(b&0x7f); size > maxCapsSize || size >= len(data)-i {
			break
		}
		if b&0x80 == 0 {
			return data[i+1:][:size], data[i+1+size:], true
		}
	}
	return nil, nil, false
}
