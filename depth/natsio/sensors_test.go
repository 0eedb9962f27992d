package natsio_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestFurtherSensorsCross(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.OpenSensors(map[string]depth.Calibration{"": {}, "rear": {}, "lidar": {}}))
	sender := connect(t, natsio.Options{URL: sidecar.URL(), Token: token}, "robot")
	expect := func(want depth.Reading) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		got, err := source.Next(ctx)
		must(t, err)
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.IgnoreTypes(time.Time{}, time.Duration(0))); diff != "" {
			t.Error(diff)
		}
	}

	rear := livetest.Frame(64, 48, 1)
	rear.Sensor, rear.Placement = "rear", depth.Placement{Known: true, X: -0.3, Z: 0.4, Yaw: 180, Pitch: 12.5, FromFloor: true}
	must(t, sender.PublishFrame(rear))
	expect(depth.Reading{Frame: rear})

	inf := float32(math.Inf(1))
	scan := &depth.Scan{
		Ranges: []float32{1.5, inf, -inf, inf - inf}, AngleMin: -1, AngleStep: 0.5, RangeMin: 0.125, RangeMax: 12,
		Origin: depth.Simulator, Sensor: "lidar", Placement: depth.Placement{Known: true, Z: 0.2},
	}
	must(t, sender.PublishScan(scan))
	expect(depth.Reading{Scan: scan})

	laserScan := frame(cdr(0, 0, "laser", float32(-1), float32(0.5), float32(0.5), float32(0), float32(0.1), float32(0.125), float32(12), 4, float32(1.5), inf, -inf, inf-inf, 0))
	laserScan.Subject += ".lidar"
	must(t, stranger(t, sidecar).PublishMsg(laserScan))
	scan.Origin, scan.Placement = depth.Camera, depth.Placement{}
	expect(depth.Reading{Scan: scan})
}

func TestTwoCamerasOnOneSubjectAreRefused(t *testing.T) {
	wall := func(seed int, child bool) []byte {
		f := livetest.Frame(64, 48, uint64(seed))
		for i, noise := range f.Pix {
			if f.Pix[i] = 4000 + noise%50; child && i%64 > 24 && i%64 < 40 && i/64 > 16 {
				f.Pix[i] -= 3200
			}
		}
		return depth.Bytes(f.Pix)
	}
	for name, test := range map[string]struct {
		child   func(i int) bool
		senders int
		refused bool
	}{
		"alike but for their view":     {func(i int) bool { return i%2 == 0 }, 1, true},
		"one of them slow":             {func(i int) bool { return i%8 == 0 }, 1, true},
		"alike but for their senders":  {func(int) bool { return false }, 2, true},
		"one, and a child who runs by": {func(i int) bool { return i/5%2 == 0 }, 1, false},
		"one, and a flicker or two":    {func(i int) bool { return i == 10 || i == 12 }, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			const frames = 60
			sidecar := host(t)
			source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
			client := stranger(t, sidecar)
			for i := range frames {
				must(t, client.PublishMsg(frame(wall(i, test.child(i)), "Width", "64", "Height", "48", "Intrinsics", "50,50,32,24", "Sender", "ab"[i%test.senders:][:1])))
			}
			testenv.Eventually(t, "all are counted", func() bool { return source.Health().Received+source.Health().Refused == frames })
			if health := source.Health(); strings.Contains(health.Problem, "`sensors`") != test.refused || health.Refused > 0 != test.refused {
				t.Errorf("health is %+v", health)
			}
		})
	}
}
