package depth_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

func filledWith(value uint16) func(*depth.Frame) error {
	return func(f *depth.Frame) error {
		err := f.Resize(8, 8)
		for i := range f.Pix {
			f.Pix[i] = value
		}
		return err
	}
}

func TestMailboxKeepsTheNewestFrameAndCountsTheRest(t *testing.T) {
	m := depth.NewMailbox()
	m.PutFrame(filledWith(1))
	m.PutFrame(filledWith(2))
	m.Skip()
	m.PutFrame(func(f *depth.Frame) error { return errors.Join(filledWith(3)(f), errors.New("torn")) })
	reading, err := m.Next(t.Context())
	if err != nil || reading.Frame.Pix[0] != 2 || reading.Frame.Origin != depth.Camera || reading.Frame.Time.IsZero() {
		t.Fatalf("got %+v, %v", reading.Frame, err)
	}
	if got, want := m.Health(), (depth.Health{Received: 3, Dropped: 2, Refused: 1, Problem: "torn"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	m.SetProblem(errors.New("unplugged"))
	if m.PutFrame(filledWith(4)); m.Health().Problem != "" {
		t.Error("a frame did not clear the problem")
	}
}

func TestMailboxDeliversWhatWaitsBeforeItFails(t *testing.T) {
	m := depth.NewMailbox()
	for range 1000 {
		m.PutReport(depth.Report{Status: "old"})
	}
	m.PutReport(depth.Report{Status: "new"})
	m.PutFrame(filledWith(1))
	m.Fail(io.ErrClosedPipe)
	var got []string
	reading, err := m.Next(t.Context())
	for ; err == nil; reading, err = m.Next(t.Context()) {
		if reading.Frame != nil {
			got = append(got, "frame")
		} else {
			got = append(got, reading.Report.Status)
		}
	}
	if !errors.Is(err, io.ErrClosedPipe) || len(got) >= 1000 || !slices.Equal(got[len(got)-3:], []string{"old", "new", "frame"}) {
		t.Errorf("got %d readings, ending with %v, then %v", len(got), got[len(got)-3:], err)
	}
}

func TestMailboxNeverTouchesALentFrame(t *testing.T) {
	const last = 2000
	m := depth.NewMailbox()
	go func() {
		for value := range uint16(last) {
			m.PutFrame(filledWith(value + 1))
		}
	}()
	for seen := uint16(0); seen != last; {
		reading, err := m.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		pix := reading.Frame.Pix
		if pix[0] <= seen || slices.Min(pix) != slices.Max(pix) {
			t.Fatalf("after frame %d came %v", seen, pix)
		}
		seen = pix[0]
	}
}

func TestMailboxStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := depth.NewMailbox().Next(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMailboxAllocatesNothingForAFrame(t *testing.T) {
	m, fill, ctx := depth.NewMailbox(), filledWith(1), t.Context()
	if allocs := testing.AllocsPerRun(100, func() {
		m.PutFrame(fill)
		_, _ = m.Next(ctx)
	}); allocs != 0 {
		t.Errorf("%g allocations a frame", allocs)
	}
}

func TestMailboxKeepsTheNewestOfEachSensor(t *testing.T) {
	m := depth.NewMailbox()
	capture := depth.Capture{Time: time.Now(), Lag: 70 * time.Millisecond}
	sweep := func(s *depth.Scan) error {
		s.Ranges, s.AngleStep, s.RangeMax = append(s.Ranges, 1, 2, 3), 0.1, 10
		return nil
	}
	for value := range uint16(3) {
		m.Sensor("rear").PutFrame(capture, filledWith(value))
		m.Sensor("lidar").PutScan(capture, sweep)
		m.PutFrame(filledWith(10 + value))
	}
	m.Sensor("lidar").PutScan(capture, func(*depth.Scan) error { return nil })

	if r, _ := m.Next(t.Context()); r.Frame.Sensor != "rear" || r.Frame.Pix[0] != 2 || r.Time() != capture.Time || r.Frame.Lag != capture.Lag {
		t.Errorf("first came %+v", r.Frame)
	}
	if r, _ := m.Next(t.Context()); r.Scan.Sensor != "lidar" || len(r.Scan.Ranges) != 3 || r.Time() != capture.Time {
		t.Errorf("second came %+v", r.Scan)
	}
	if r, _ := m.Next(t.Context()); r.Frame.Sensor != "" || r.Frame.Pix[0] != 12 {
		t.Errorf("third came %+v", r.Frame)
	}
	if lidar := m.SensorHealth("lidar"); lidar.Received != 3 || lidar.Refused != 1 || lidar.Lag != 0.07 || m.Health().Refused != 0 {
		t.Errorf("the lidar has %+v, and the main camera %+v", lidar, m.Health())
	}
}

func TestMailboxRefusesWhatIsOld(t *testing.T) {
	for cause, capture := range map[string]depth.Capture{
		"use_sim_time": {Lag: 2 * time.Second},
		"stand still":  {Frozen: true},
		"suspended":    {Lag: 2 * time.Second, Slept: true},
	} {
		m := depth.NewMailbox()
		m.Sensor("").PutFrame(capture, filledWith(1))
		if got := m.Health(); got.Received != 0 || got.Frozen != capture.Frozen || !strings.Contains(got.Problem, cause) {
			t.Errorf("%+v: got %+v", capture, got)
		}
	}
}
