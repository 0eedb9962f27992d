package rosbridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
)

// offline returns a session without a connection, and a function that hands it one message.
func offline() (*session, func(data []byte, isCBOR bool)) {
	options := Options{Image: "i", CameraInfo: "c", Pose: "p", Status: Status{Topic: "s", Waypoint: "a.0", Status: "b", Progress: "c"}, MaxLag: time.Hour}
	s := newBridge("", options, topics.Assume(options.request()), depth.Calibration{}).newSession(nil, depth.NewMailbox())
	return s, func(data []byte, isCBOR bool) {
		buffer := <-s.spare
		buffer.Reset()
		buffer.Write(data)
		_ = s.dispatch(buffer, isCBOR, time.Now()) // nothing is an hour late
		if newest := s.decoders["i"].newest; len(newest) > 0 {
			w := <-newest
			s.live.Put(s.mailbox, w.Message, w.capture)
			s.spare <- w.buffer
		}
	}
}

func FuzzMessages(f *testing.F) {
	const info = `{"op":"publish","topic":"c","msg":{"width":2,"height":1,"K":[2,0,1,0,2,0.5,0,0,1]}}`
	for _, text := range []string{
		`{"op":"publish","topic":"i","msg":{"header":{"stamp":{"secs":1}},"width":2,"height":1,"step":4,"encoding":"16UC1","data":"AQIDBA=="}}`,
		`{"op":"publish","topic":"i","msg":{"format":"16UC1; compressedDepth rvl","data":"AAAAAAAAAAAAAAAAAgAAAAEAAAAAACIC"}}`,
		`{"op":"publish","topic":"p","msg":{"pose":{"position":{"x":1,"y":2},"orientation":{"w":1}}}}`,
		`{"op":"publish","topic":"/tf","msg":{"transforms":[{"header":{"frame_id":"odom"},"child_frame_id":"base_link","transform":{"rotation":{"w":1}}}]}}`,
		`{"op":"publish","topic":"i","msg":{"angle_min":0,"angle_increment":0.1,"range_max":9,"ranges":[1,null]}}`,
		`{"op":"publish","topic":"i","msg":{"width":2,"height":2,"point_step":4,"fields":[{"name":"x","datatype":7}],"data":"AQIDBA=="}}`,
		`{"op":"publish","topic":"s","msg":{"a":["hall"],"b":601,"c":0.5}}`,
		`{"op":"fragment","id":1,"data":"{\"op\":\"status\",\"msg\":\"no\"}","num":0,"total":1}`,
	} {
		f.Add([]byte(info), []byte(text), false)
		var tree any
		if err := json.Unmarshal([]byte(text), &tree); err != nil {
			f.Fatal(err)
		}
		binary, _ := cbor.Marshal(tree)
		f.Add([]byte(info), binary, true)
	}
	f.Fuzz(func(t *testing.T, first, second []byte, isCBOR bool) {
		s, receive := offline()
		receive(first, false)
		receive(second, isCBOR)
		s.mailbox.Fail(io.EOF)
		for {
			reading, err := s.mailbox.Next(t.Context())
			switch {
			case err != nil:
				return
			case reading.Frame != nil && reading.Frame.Validate() != nil, reading.Report != nil && reading.Report.Validate() != nil:
				t.Fatalf("%+v and %+v passed", reading.Frame, reading.Report)
			}
		}
	})
}

func BenchmarkFrame(b *testing.B) {
	b.Run("424x240", func(b *testing.B) { takeFrames(b, livetest.Frame(424, 240, 1)) })
	b.Run("1280x720", func(b *testing.B) { takeFrames(b, livetest.Frame(1280, 720, 1)) })
}

func takeFrames(b *testing.B, f *depth.Frame) {
	b.Helper()
	operation := map[string]any{"op": "publish", "topic": "i", "msg": map[string]any{
		"width": f.Width, "height": f.Height, "step": 2 * f.Width, "encoding": "16UC1", "data": depth.Bytes(f.Pix),
	}}
	for name, marshal := range map[string]func(any) ([]byte, error){"json": json.Marshal, "cbor": cbor.Marshal} {
		b.Run(name, func(b *testing.B) {
			data, err := marshal(operation)
			s, receive := offline()
			receive(fmt.Appendf(nil, `{"op":"publish","topic":"c","msg":{"width":%d,"height":%d,"K":[424,0,%d,0,424,%d,0,0,1]}}`, f.Width, f.Height, f.Width/2, f.Height/2), false)
			b.ReportAllocs()
			for b.Loop() {
				receive(data, name == "cbor")
			}
			if health := s.mailbox.Health(); err != nil || health.Refused > 0 {
				b.Fatal(health, err)
			}
		})
	}
}

// FuzzCutLongData holds the short cut to what the standard decoder reads.
func FuzzCutLongData(f *testing.F) {
	f.Add(`a"data":"\`, `\"/`)
	f.Fuzz(func(t *testing.T, topic, data string) {
		text, _ := json.Marshal(map[string]string{"a": topic, "topic": topic, "data": data + strings.Repeat("x", 5000) + data})
		var want message
		wantErr := json.Unmarshal(text, &want)
		got, err := parseMessage(text, false)
		long, longErr := got.unquoteLongData()
		if err := errors.Join(wantErr, err, longErr); err != nil || got.Topic != want.Topic || got.Data != "" || string(long) != want.Data {
			t.Errorf("%s reads as %+v, %v", text, got, err)
		}
	})
}
