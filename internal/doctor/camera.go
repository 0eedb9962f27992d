package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// firstFramePatience covers a camera's start, and a library's loading.
	firstFramePatience = 10 * time.Second
	watchFor           = 2 * time.Second
	// Below lowestRate, in frames a second, depth goes stale between one frame and the next.
	lowestRate = 1.0 / 3
	// Above usualLag, in seconds, a link is near its limit.
	usualLag = 0.5

	checkSender = "check the camera and whatever sends its frames"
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
	state := client.New(e.store).Live(ctx)
	if state.Stale {
		e.problem("source", state.Trouble(), cmp.Or(state.Detail, checkSender))
		return
	}
	if state.Sensors == nil {
		e.judgeSidecars(live.Sensor{Condition: state.Condition, Health: state.Health}, before.Health, time.Since(started), state.Origin)
	}
	for i, sensor := range state.Sensors {
		if i < len(before.Sensors) {
			e.about(sensor.Name, e.spec, func(e *exam) { e.judgeSidecars(sensor, before.Sensors[i].Health, time.Since(started), state.Origin) })
		}
	}
	if state.Sensors == nil || state.Sensors[0].Condition == live.Fresh {
		e.ok("intrinsics", "the sidecar's fit its frames")
		e.judgeFloor([]summarize.Floor{state.Floor})
	}
}

// judgeSidecars judges one of the running sidecar's sensors by its counts now and a while ago.
func (e *exam) judgeSidecars(sensor live.Sensor, before depth.Health, while time.Duration, origin depth.Origin) {
	health := sensor.Health
	if sensor.Condition != live.Fresh {
		e.problem("source", string(sensor.Condition), cmp.Or(health.Problem, checkSender))
		return
	}
	rate, what := float64(health.Received-before.Received)/while.Seconds(), "readings"
	if sensor.Name == "" {
		what = "frames"
	}
	e.judgeLag(fmt.Sprintf("the sidecar gets about %.0f %s a second from the %s", rate, what, origin), health.Lag)
	if refused := health.Refused - before.Refused; refused > 0 {
		e.problem("source", fmt.Sprintf("%d frames were refused meanwhile", refused), cmp.Or(health.Problem, "the sidecar's log has the cause"))
	}
}

// judgeLag tells of a working sensor, and its lag in seconds.
func (e *exam) judgeLag(text string, lag float64) {
	if text = fmt.Sprintf("%s, with a lag of %.2f s", text, lag); lag > usualLag {
		e.note("source", text, "the link has little room: send fewer or smaller frames")
	} else {
		e.ok("source", "%s", text)
	}
}

// about runs checks whose findings are about one sensor among several.
func (e *exam) about(name string, spec source.Spec, check func(*exam)) {
	sub := *e
	sub.spec, sub.Tell = spec, func(finding Finding) {
		finding.Text = name + ": " + finding.Text
		if name != live.MainSensor {
			finding.Mend = strings.Replace(finding.Mend, "in your settings", "in your settings, under sensors."+name, 1)
		}
		e.Tell(finding)
	}
	check(&sub)
	e.problems = sub.problems
}

func (e *exam) watchSource(ctx context.Context) error {
	var conn *natsio.Conn
	switch overNATS := len(e.spec.OverNATS()) > 0; {
	case overNATS && e.spec.Settings.NATS.URL == "":
		e.note("source", "the embedded NATS server is the sidecar's", "start `depthwatch run "+e.spec.Kind()+"`, then run `depthwatch doctor` without a SOURCE")
	case overNATS:
		var err error
		if conn, err = natsio.Connect(e.spec.Settings.NATS, e.store.Entity()); err != nil {
			return err
		}
		defer conn.Close()
	}
	feeds, err := e.spec.Live(conn)
	if err != nil {
		return err
	}
	defer feeds.Close()

	specs, seen := map[string]source.Spec{"": e.spec}, make(map[string]*watching)
	for name, sensor := range e.spec.Settings.Sensors {
		specs[name] = e.spec.Of(sensor)
	}
	for _, feed := range feeds {
		for name, health := range feed.Sensors {
			if seen[name], err = newWatching(specs[name].Settings.Summary, health); err != nil {
				return err
			}
		}
	}
	var group errgroup.Group
	for _, feed := range feeds {
		group.Go(func() error { return watch(ctx, feed, seen) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		if len(specs) == 1 {
			e.judge(seen[name])
		} else {
			e.about(cmp.Or(name, live.MainSensor), specs[name], func(e *exam) { e.judge(seen[name]) })
		}
	}
	return nil
}

func (e *exam) judge(seen *watching) {
	const check = "source"
	f, isCamera := &seen.frame, len(seen.floors) > 0
	text := fmt.Sprintf("%d beams at %.1f scans a second from the %s", len(seen.scan.Ranges), seen.rate(), seen.scan.Origin)
	if isCamera {
		text = fmt.Sprintf("%dx%d at %.1f frames a second from the %s", f.Width, f.Height, seen.rate(), f.Origin)
	}
	switch health := seen.health(); {
	case seen.count == 0:
		e.problem(check, fmt.Sprintf("no frame came in %s: %s", firstFramePatience, cmp.Or(health.Problem, "check that the sender is running")), "")
	case health.Refused > 0 && health.Problem != "":
		e.problem(check, text+", but the last were refused", health.Problem)
	case seen.rate() < lowestRate:
		e.problem(check, text, "send a frame every second or more often, or depth reads as stale")
	case isCamera && seen.summarizer.Frozen() && f.Origin == depth.Camera:
		e.problem(check, text+", but all the same", "the camera is frozen: restart it or its driver")
	default:
		e.judgeLag(text, seen.lag.Seconds())
	}
	if isCamera {
		e.judgeIntrinsics(f)
		e.judgeHoles(f)
		e.judgeFloor(seen.floors)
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
