package natsio

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
)

func FuzzDecodeFrame(f *testing.F) {
	f.Add("Width:2\r\nHeight:2\r\nStep:6\r\nUnit:0.001\r\nIntrinsics:2,2,1,1\r\nOrigin:recording", []byte("0123456789"))
	f.Add("Width:1\r\nHeight:1\r\nEncoding:32FC1\r\nIntrinsics:2,2,1,1\r\nCalibrated-Size:1,1\r\nLens:equidistant\r\nDistortion:1,0,0,0", []byte("\x00\x00\x80\x3f"))
	f.Add("Intrinsics:2,2,0.5,0.5", []byte("\x00\x01\x00\x00"+"secsnsec\x01\x00\x00\x00\x00pad"+"\x01\x00\x00\x00\x01\x00\x00\x00\x06\x00\x00\x0016UC1\x00\x00p"+"\x02\x00\x00\x00\x02\x00\x00\x00mm"))
	f.Add("Angles:-1,0.5\r\nLimits:0.1,12\r\nTime:1798893859.25\r\nPlacement:0.1,0,0.2,180,0,0\r\nPlacement-Above:floor", []byte("01234567"))
	f.Fuzz(func(t *testing.T, headers string, data []byte) {
		header, _ := nats.DecodeHeadersMsg([]byte("NATS/1.0\r\n" + headers + "\r\n\r\n"))
		var first, again payload
		err := first.decode(&nats.Msg{Header: header, Data: data}, depth.Intrinsics{}, depth.Calibration{})
		frame := &first.frame
		if 2*len(frame.Pix)+4*len(first.scan.Ranges) > len(data) {
			t.Fatalf("%d bytes made room for %d pixels and %d ranges", len(data), len(frame.Pix), len(first.scan.Ranges))
		}
		if err != nil {
			return
		}
		if new(mixCheck).mixed(&first, time.Now()); first.isScan {
			return
		}
		err = again.decode(&nats.Msg{Header: frameHeader(frame), Data: depth.Bytes(frame.Pix)}, depth.Intrinsics{}, depth.Calibration{})
		if got := again.frame; err != nil || got.Intrinsics != frame.Intrinsics || got.Unit != frame.Unit || got.Origin != frame.Origin || got.Placement != frame.Placement {
			t.Fatalf("%+v crosses again as %+v, %v", frame, got, err)
		}
	})
}
