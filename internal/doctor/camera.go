package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// firstFramePatience covers a camera's start, and a library's loading.
	firstFramePatience = 10 * time.Second
	watchFor           = 2 * time.Second
	// Below lowestRate, in frames a second, depth goes stale between one frame and the next.
	lowestRate = 1.0 / 3
)

// checkCamera asks a running sidecar, which holds the camera, unless a SOURCE was named.
func (e *exam) checkCamera(ctx context.Context) {
	switch {
	case len(e.Source) == 0 && client.New(e.store).Live(ctx).Condition.SidecarUp():
		if e.sidecar != nil {
			e.checkDevices(e.sidecar.Source)
			e.checkReceiveBuffer(e.sidecar.Source)
		}
		e.watchSidecar(ctx)
	case e.spec.Name() == "":
		e.note("source", "none is named, so no camera was tried", "run `depthwatch doctor SOURCE`, or give the setting `source`")
	default:
		e.checkDevices(e.spec.Kind())
		e.checkReceiveBuffer(e.spec.Kind())
		defer e.listenToSource()()
		if err := e.watchSource(ctx); err != nil {
			e.problem("source", err.Error(), "")
		}
	}
}

func (e *exam) watchSidecar(ctx context.Context) {
	before, started := client.New(e.store).Live(ctx), time.Now()
	select {
	case <-ctx.Done():
	case <-time.After(watchFor):
	}
	live := client.New(e.store).Live(ctx)
	if live.Stale {
		e.problem("source", live.Trouble(), cmp.Or(live.Detail, "check the camera and whatever sends its frames"))
		return
	}
	rate := float64(live.Health.Received-before.Health.Received) / time.Since(started).Seconds()
	e.ok("source", "the sidecar gets about %.0f frames a second from the %s", rate, live.Origin)
	if refused := live.Health.Refused - before.Health.Refused; refused > 0 {
		e.problem("source", fmt.Sprintf("%d frames were refused meanwhile", refused), cmp.Or(live.Detail, "the sidecar's log has the cause"))
	}
	e.ok("intrinsics", "the sidecar's fit its frames")
	e.judgeFloor([]summarize.Floor{live.Floor})
}

func (e *exam) watchSource(ctx context.Context) error {
	var conn *natsio.Conn
	if e.spec.Name() == source.NATS {
		if e.spec.Settings.NATS.URL == "" {
			e.note("source", "the embedded NATS server is the sidecar's", "start `depthwatch run nats`, then run `depthwatch doctor` without a SOURCE")
			return nil
		}
		var err error
		if conn, err = natsio.Connect(e.spec.Settings.NATS, e.store.Entity()); err != nil {
			return err
		}
		defer conn.Close()
	}
	frames, err := e.spec.Live(conn)
	if err != nil {
		return err
	}
	defer frames.Close()

	// The floor is sought without the mount, so that the two can be compared.
	options := e.spec.Settings.Summary
	options.Mount = summarize.Mount{}
	seen, err := watch(ctx, frames, options)
	if err != nil {
		return err
	}
	if len(seen.floors) == 0 {
		return fmt.Errorf("no frame came in %s: %s", firstFramePatience, cmp.Or(frames.Health().Problem, "check that the sender is running"))
	}
	e.judgeFrames(seen)
	e.judgeIntrinsics(&seen.last)
	e.judgeHoles(&seen.last)
	e.judgeFloor(seen.floors)
	return nil
}

// A watching is what a source gave in a short while.
type watching struct {
	first  time.Time
	last   depth.Frame
	floors []summarize.Floor // one for each frame
	frozen bool
}

func watch(ctx context.Context, frames depth.Source, options summarize.Options) (*watching, error) {
	summarizer, err := summarize.New(options)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, firstFramePatience)
	defer cancel()
	seen := new(watching)
	for seen.last.Time.Sub(seen.first) < watchFor {
		reading, err := frames.Next(ctx)
		if errors.Is(err, context.DeadlineExceeded) || source.Ended(err) {
			break
		} else if err != nil {
			return nil, err
		}
		if reading.Frame == nil {
			continue
		}
		summary, err := summarizer.Frame(reading.Frame)
		if err != nil {
			return nil, err
		}
		seen.last.CopyFrom(reading.Frame)
		seen.first = cmp.Or(seen.first, seen.last.Time)
		seen.floors, seen.frozen = append(seen.floors, summary.Floor), summarizer.Frozen()
	}
	return seen, nil
}

func (e *exam) judgeFrames(seen *watching) {
	const check = "source"
	var rate float64
	if intervals := len(seen.floors) - 1; intervals > 0 {
		rate = float64(intervals) / seen.last.Time.Sub(seen.first).Seconds()
	}
	text := fmt.Sprintf("%dx%d at %.1f frames a second from the %s", seen.last.Width, seen.last.Height, rate, seen.last.Origin)
	switch {
	case rate < lowestRate:
		e.problem(check, text, "send a frame every second or more often, or depth reads as stale")
	case seen.frozen && seen.last.Origin == depth.Camera:
		e.problem(check, text+", but all the same", "the camera is frozen: restart it or its driver")
	default:
		e.ok(check, "%s", text)
	}
}

func (e *exam) judgeIntrinsics(f *depth.Frame) {
	const (
		check = "intrinsics"
		// The fields of view that depth cameras have, in degrees.
		narrowest, widest = 35, 130
	)
	in := f.Intrinsics
	degrees := func(pixels int, focal float64) float64 { return 2 * math.Atan(float64(pixels)/2/focal) * 180 / math.Pi }
	across, down := degrees(f.Width, in.Fx), degrees(f.Height, in.Fy)
	text := fmt.Sprintf("%.1f,%.1f,%.1f,%.1f: a view of %.0f° by %.0f°, in units of %g m", in.Fx, in.Fy, in.Cx, in.Cy, across, down, f.Unit)
	switch {
	case max(across, down) < narrowest || max(across, down) > widest:
		e.note(check, text, "that is unusual for a depth camera: check that --intrinsics is for this image size")
	case e.isNominal(f):
		e.note(check, text+" (nominal)", "sideways distances may be a few per cent off: give your camera's own with --intrinsics")
	default:
		e.ok(check, "%s", text)
	}
}

func (e *exam) isNominal(f *depth.Frame) bool {
	calibration, err := e.spec.Settings.Camera.Calibration()
	if err != nil || calibration.Nominal == nil {
		return false
	}
	nominal, err := calibration.Nominal(f.Width, f.Height)
	return err == nil && nominal == f.Intrinsics
}
