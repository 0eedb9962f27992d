package natsio

import (
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
)

func FuzzDecodeFrame(f *testing.F) {
	f.Add("Width:2\r\nHeight:2\r\nStep:6\r\nUnit:0.001\r\nIntrinsics:2,2,1,1\r\nOrigin:recording", []byte("0123456789"))
	f.Add("Width:1\r\nHeight:1\r\nEncoding:32FC1\r\nIntrinsics:2,2,1,1\r\nCalibrated-Size:1,1\r\nLens:equidistant\r\nDistortion:1,0,0,0", []byte("\x00\x00\x80\x3f"))
	f.Add("Intrinsics:2,2,0.5,0.5", []byte("\x00\x01\x00\x00"+"secsnsec\x01\x00\x00\x00\x00pad"+"\x01\x00\x00\x00\x01\x00\x00\x00\x06\x00\x00\x0016UC1\x00\x00p"+"\x02\x00\x00\x00\x02\x00\x00\x00mm"))
	f.Fuzz(func(t *testing.T, headers string, data []byte) {
		header, _ := nats.DecodeHeadersMsg([]byte("NATS/1.0\r\n" + headers + "\r\n\r\n"))
		var frame, again depth.Frame
		err := decodeFrame(&frame, &nats.Msg{Header: header, Data: data}, depth.Intrinsics{}, depth.Calibration{})
		if 2*len(frame.Pix) > len(data) {
			t.Fatalf("%d bytes made room for %d pixels", len(data), len(frame.Pix))
		}
		if err != nil {
			return
		}
		err = decodeFrame(&again, &nats.Msg{Header: frameHeader(&frame), Data: depth.Bytes(frame.Pix)}, depth.Intrinsics{}, depth.Calibration{})
		if err != nil || again.Intrinsics != frame.Intrinsics || again.Unit != frame.Unit || again.Origin != frame.Origin {
			t.Fatalf("%+v crosses again as %+v, %v", frame, again, err)
		}
	})
}
