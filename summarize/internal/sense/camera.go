package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// Camera reads one depth camera's frames. It allocates only when the lens changes.
//
// The kernel reduces the pixels to tiles. The floor is followed outwards along a fan of lanes, and
// the tiles that stand above it become hits. Lanes under the robot's way then say how far that is
// seen, because only floor that is seen is free.
type Camera struct {
	camera.Camera
	robot  Robot
	reduce kernel.Func

	floor    floor.Estimate
	noise    noise
	band     band
	frustum  frustum
	tiles    tiles
	placing  placing
	probes   probes
	bins     *bins
	fan, way walk
	slopes   [directions]slope
	samples  []sample
	seen     Observation
	riddled  float64 // the raggedness of the last frame's voids
	blinks   bool
	doubtful float64 // how far ahead something stands in the way that may be ground
}

// NewCamera returns a camera that has read no frame.
func NewCamera(robot Robot, mask camera.Mask, reduce kernel.Func) *Camera {
	c := &Camera{Camera: camera.New(mask), robot: robot, reduce: reduce}
	c.bins = newBins(&c.robot)
	c.fan.init(geom.Sectors, robot.Range, fanStation, fanStationShare)
	c.way.init(wayLanes(robot.Width), robot.Range, wayStation, wayStationShare)
	c.samples = make([]sample, 0, int(slopeLanes*math.Ceil(trustedRange/fanStation)))
	c.seen.Hits, c.seen.Edges = make([]Hit, 0, MaxHits), make([]Hit, 0, maxEdges)
	return c
}

// Reduce runs the kernel over a valid frame, and reports whether it is from another camera than the
// last. base is the place under the lens and the way that it faces. With far, it looks beyond the
// range, for landmarks.
func (c *Camera) Reduce(f *depth.Frame, base geom.Pose, estimate floor.Estimate, far bool) (newCamera bool) {
	c.floor = estimate
	if newCamera = c.Set(f, base, estimate.Plane); newCamera {
		c.tiles, c.noise = newTiles(&c.Camera), 0
		c.probes.arrange(c.Width, c.Height)
		c.readProbes()
	}
	c.band, c.frustum = c.obstacleBand(), newFrustum(&c.Camera)
	reach := c.bins.reach
	if !far {
		reach = c.robot.Range + base.At.Len() + c.Origin.Z*math.Abs(c.Axis.Z) + c.noise.scatter(c.robot.Range)
	}
	c.tiles.reduce(&c.Camera, &c.band, reach, c.reduce)
	c.readProbes() // while the frame is in the cache; the noise that they find serves the next frame
	return newCamera
}

// Observe interprets the frame of the last [Camera.Reduce], which may closely follow the one before.
//
// A camera whose emitter blinks riddles every other frame with holes. Those are no things, and the
// frame before still says how far the floor is seen.
func (c *Camera) Observe(follows bool) *Observation {
	riddled, last := c.probes.voids.raggedness(), c.seen.Way
	c.blinks, c.riddled = !c.blinks && riddled > c.riddled+blinkContrast && follows && last.Blind > 0, riddled
	c.seen.Origin, c.seen.Heading, c.seen.Edges = c.Base.At, c.Base.Heading, c.seen.Edges[:0]
	c.walkFan()
	c.bins.origin, c.bins.split, c.doubtful = c.Base.At, c.Origin.Z/2, math.Inf(1)
	c.gather()
	c.bins.emit(&c.seen, geom.SectorOf(geom.Bearing(c.Base.Heading.Scale(-1), 1)), c)
	c.walkWay()
	if c.seen.Way.Blind == 0 {
		c.seen.Way.Sight = c.sightWithoutFloor()
		for i := range c.seen.Hits {
			// The rays that reach a hit show that there is room, but not that there is floor.
			if h := &c.seen.Hits[i]; c.fan.lanes[h.Sector].seen == 0 {
				c.seen.Free[h.Sector].From, c.seen.Free[h.Sector].To = float32(h.Range), float32(h.Range)
			}
		}
	}
	c.seen.Way.Sight = min(c.seen.Way.Sight, c.doubtful)
	if way := &c.seen.Way; c.blinks {
		if last.Until == Solid && last.Sight == last.Free && way.Until == Solid {
			last.Sight = min(way.Free, last.Sight+missingBase)
		}
		way.Sight, way.Blind = max(way.Sight, last.Sight), last.Blind
	}
	if c.placing.tooNear || !c.blinks && c.flickers() {
		c.seen.Way = Way{Until: Void, Blind: c.seen.Way.Blind}
	}
	return &c.seen
}

// Observation implements [Sensor].
func (c *Camera) Observation() *Observation { return &c.seen }

// isBody reports whether a place is within the robot's outline, and so part of it.
func (r *Robot) isBody(p geom.Vec2) bool { return r.Distance(p) < LeastScatter }
