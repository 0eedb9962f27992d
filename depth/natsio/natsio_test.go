package natsio_test

import (
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
)

func TestFrameCrosses(t *testing.T) {
	host, err := natsio.Host(natsio.Options{Listen: "127.0.0.1:0"}, "robot", "secret")
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	if _, err := natsio.Host(natsio.Options{Listen: strings.TrimPrefix(host.URL(), "nats://")}, "robot", "x"); err == nil || !strings.Contains(err.Error(), "is taken") {
		t.Fatal(err)
	}
	source, _ := host.Open(depth.Calibration{})
	sender, err := natsio.Connect(natsio.Options{URL: host.URL(), Token: "secret"}, "robot")
	if err != nil {
		t.Fatal(err)
	}
	defer sender.Close()
	f := &depth.Frame{Unit: 0.001, Intrinsics: depth.Intrinsics{Fx: 600, Fy: 600, Cx: 640, Cy: 360}, Origin: depth.Simulator}
	f.Resize(1280, 720)
	if err := sender.PublishFrame(f); err != nil {
		t.Fatal(err)
	}
	got, err := source.Next(t.Context())
	if err != nil || got.Frame.Origin != depth.Simulator {
		t.Fatal(got, err)
	}
}
