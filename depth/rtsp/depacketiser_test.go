package rtsp

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pion/rtp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
)

func capsText(width, height int) string {
	return fmt.Sprintf("video/x-raw, format=(string)GRAY16_LE, width=(int)%d, height=(int)%d, framerate=(fraction)30/1", width, height)
}

func described(tb testing.TB, caps string) *depacketiser {
	tb.Helper()
	d, err := newDepacketiser(map[string]string{"caps": base64.StdEncoding.EncodeToString([]byte(caps)), "capsversion": "0"})
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

// packetiser cuts buffers as rtpgstpay does.
type packetiser struct {
	size    int
	packets []*rtp.Packet
}

func (p *packetiser) add(flags byte, buffer []byte) {
	for offset := 0; offset < len(buffer); offset += p.size {
		end := min(offset+p.size, len(buffer))
		header := binary.BigEndian.AppendUint32([]byte{flags, 0, 0, 0}, uint32(offset))
		p.packets = append(p.packets, &rtp.Packet{
			Header:  rtp.Header{SequenceNumber: uint16(65500 + len(p.packets)), Marker: end == len(buffer)},
			Payload: append(header, buffer[offset:end]...),
		})
	}
}

func withCaps(caps string, pixels []byte) []byte {
	return slices.Concat([]byte{0x80 | byte(len(caps)>>7), byte(len(caps) & 0x7f)}, []byte(caps), pixels)
}

// unpack returns the frames that the packets give, and the number of errors.
func unpack(d *depacketiser, packets []*rtp.Packet) (frames [][]byte, refused int) {
	for _, packet := range packets {
		image, err := d.add(packet)
		if err != nil {
			refused++
		}
		if image.Data != nil {
			frames = append(frames, bytes.Clone(image.Data))
		}
	}
	return frames, refused
}

func TestLossDropsWholeFramesAndNoOthers(t *testing.T) {
	const count, perFrame = 30, 4
	sender := packetiser{size: 16 * 12 * 2 / perFrame}
	var sent [][]byte
	for i := range count {
		sent = append(sent, depth.Bytes(livetest.Frame(16, 12, uint64(i)).Pix))
		sender.add(0, sent[i])
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		// A gap of exactly one frame's length leaves the offsets looking whole.
		start, length := 1+random.IntN(len(sender.packets)-4*perFrame), 1+random.IntN(2*perFrame)
		got, refused := unpack(described(t, capsText(16, 12)), slices.Delete(slices.Clone(sender.packets), start, start+length))
		want := slices.Delete(slices.Clone(sent), start/perFrame, (start+length-1)/perFrame+1)
		wholeFrames := start%perFrame == 0 && length%perFrame == 0
		if !slices.EqualFunc(got, want, bytes.Equal) || (refused == 0) != wholeFrames || refused > count-len(want) {
			t.Fatalf("losing %d packets from %d gives %d frames and %d errors, want %d frames", length, start, len(got), refused, len(want))
		}
	}
}

func TestCapsThatChange(t *testing.T) {
	small, tall := make([]byte, 16*12*2), make([]byte, 12*16*2)
	sender := packetiser{size: 100}
	sender.add(0, small)
	sender.add(1<<4, tall) // the same length under caps that were lost
	sender.add(capsFlag|1<<4, withCaps(capsText(12, 16), nil))
	sender.add(1<<4, tall)
	sender.add(1<<4, tall[1:])
	sender.add(capsFlag|2<<4, withCaps("video/x-raw, format=(string)YUY2, width=(int)12, height=(int)16", tall))
	sender.add(2<<4, tall)
	sender.add(capsFlag|3<<4, withCaps(capsText(65535, 65535), tall))
	if frames, refused := unpack(described(t, capsText(16, 12)), sender.packets); len(frames) != 2 || refused != 5 {
		t.Errorf("got %d frames and %d errors, want 2 and 5", len(frames), refused)
	}
}

func TestEndlessBufferIsBounded(t *testing.T) {
	sender := packetiser{size: 60000}
	sender.add(0, make([]byte, 2*maxBufferSize))
	d := described(t, capsText(16, 12))
	if frames, refused := unpack(d, sender.packets); len(frames) != 0 || refused != 1 || len(d.buffer) > maxBufferSize {
		t.Errorf("got %d frames, %d errors and a buffer of %d", len(frames), refused, len(d.buffer))
	}
}

// FuzzDepacketiser reads its input as packets: a length, a byte for marker and loss, then the payload.
func FuzzDepacketiser(f *testing.F) {
	sender := packetiser{size: 90}
	sender.add(0, make([]byte, 4*3*2))
	sender.add(capsFlag|1<<4, withCaps(capsText(3, 2)+", fx=(double)2, fy=2, cx=1, cy=1, depth-units=0.001, origin=recording", make([]byte, 16)))
	var seed []byte
	for _, packet := range sender.packets {
		marker := map[bool]byte{true: 1}[packet.Marker]
		seed = append(append(seed, byte(len(packet.Payload)), marker), packet.Payload...)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		d := described(t, capsText(4, 3))
		for sequence := uint16(0); len(data) >= 2; sequence++ {
			size := min(int(data[0]), len(data)-2)
			sequence += uint16(data[1] >> 7)
			image, _ := d.add(&rtp.Packet{Header: rtp.Header{SequenceNumber: sequence, Marker: data[1]&1 == 1}, Payload: data[2:][:size]})
			if image.Data != nil && (len(image.Data) != image.Step*image.Height || image.Step < 2*image.Width || image.Width < 1) {
				t.Fatalf("%d bytes passed as %dx%d", len(image.Data), image.Width, image.Height)
			}
			data = data[2+size:]
		}
	})
}

func BenchmarkDepacketiser(b *testing.B) {
	b.Run("424x240", func(b *testing.B) { depacketise(b, 424, 240) })
	b.Run("1280x720", func(b *testing.B) { depacketise(b, 1280, 720) })
}

func depacketise(b *testing.B, width, height int) {
	b.Helper()
	sender := packetiser{size: 1380}
	sender.add(0, make([]byte, width*height*2))
	d := described(b, capsText(width, height))
	b.ReportAllocs()
	for b.Loop() {
		for _, packet := range sender.packets {
			if _, err := d.add(packet); err != nil {
				b.Fatal(err)
			}
		}
	}
}
