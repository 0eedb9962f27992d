package sim

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Camera is a stereo depth camera on a robot.
type Camera struct {
	Intrinsics depth.Intrinsics // with the image's size; lens distortion is rendered
	Mount      Mount
	Unit       float64 // metres
	Baseline   float64 // metres between the two imagers
	// MinRange and MaxRange are the depths between which it measures.
	MinRange, MaxRange float64
	Noise              Noise
}

// Mount is where a sensor sits on its robot.
type Mount struct {
	Height float64 // metres above the floor
	Pitch  float64 // degrees, positive down
	Roll   float64 // degrees, positive with the right side down
	Yaw    float64 // degrees, positive to the left
	X, Y   float64 // metres forward and left of the middle of the robot's front edge
}

// Noise is what a camera gets wrong. The zero value is a perfect camera.
type Noise struct {
	// Disparity and Ripple are standard deviations in pixels of disparity, so that their effect on
	// depth grows with its square. The first is new in each pixel; the second comes in blotches.
	Disparity, Ripple float64
	Holes             float64 // share of the image lost in round holes, each up to 1/60 of its width across
	Speckle           float64 // share of the image that reads a random depth
	SpeckleSize       int     // pixels along the side of the largest speck; zero counts as one
	Flicker           float64 // share of what is inside the minimum range that reads 1 to 10 m instead of nothing
	Flying            float64 // share of the pixels at an edge that read between its two sides
	Blink             float64 // share of every second frame that is lost in large patches, as with the emitter off
	Shadows           bool    // nothing returns from where the right imager's view is blocked
	LeftBand          bool    // nothing returns from the left edge, which the right imager does not see
	Border            int     // empty pixels on every side
	FarFloor          float64 // share by which the floor reads too deep, for each metre beyond 3 m
	Blank             uint16  // what an empty pixel holds
}

// StereoNoise returns the faults of a typical active stereo camera indoors.
func StereoNoise() Noise {
	return Noise{
		Disparity: 0.08, Ripple: 0.04, Holes: 0.01, Speckle: 0.001, Flicker: 0.03,
		Shadows: true, LeftBand: true,
	}
}

// NewCamera returns a camera like a RealSense D435, 87° wide, with [StereoNoise].
func NewCamera(width, height int, mount Mount) Camera {
	const fieldOfView = 87 * degree
	focal := float64(width) / 2 / math.Tan(fieldOfView/2)
	return Camera{
		Intrinsics: depth.Intrinsics{
			Width: width, Height: height,
			Fx: focal, Fy: focal, Cx: float64(width-1) / 2, Cy: float64(height-1) / 2,
		},
		Mount: mount, Unit: depth.Millimetre, Baseline: 0.05, MinRange: 0.2, MaxRange: 12,
		Noise: StereoNoise(),
	}
}

// Sees reports whether a point on the robot's axes falls within the camera's range and its image,
// at least margin pixels from the edge. Nothing is taken to be in between.
func (c Camera) Sees(x, y, z, margin float64) bool {
	in, v := c.Intrinsics, c.Mount.at(depth.Pose{})
	offset := vector{x, y, z}.minus(v.eye)
	distance := offset.dot(v.forward)
	if distance < c.MinRange || distance > c.MaxRange {
		return false
	}
	rayX, rayY := offset.dot(v.right)/distance, offset.dot(v.down)/distance
	column, row := in.Cx+in.Fx*rayX, in.Cy+in.Fy*rayY
	within := func(inset float64) bool {
		return column >= inset && row >= inset && column < float64(in.Width)-inset && row < float64(in.Height)-inset
	}
	// Home in on the pixel whose ray this is; far outside the image a lens model means nothing.
	for step := 0; step < 4 && within(-float64(in.Height)/4); step++ {
		seenX, seenY := in.Ray(column, row)
		column, row = column+in.Fx*(rayX-seenX), row+in.Fy*(rayY-seenY)
	}
	margin += float64(c.Noise.Border)
	return within(margin) && (!c.Noise.LeftBand || column-in.Fx*c.Baseline/distance >= margin)
}

// view is a camera's place and axes on the map.
type view struct {
	eye, right, down, forward vector
}

func (m Mount) at(pose depth.Pose) view {
	robot := facing(vector{pose.X, pose.Y, pose.Z}, pose.Theta, pose.Pitch, pose.Roll)
	own := facing(vector{m.X, m.Y, m.Height}, m.Yaw*degree, m.Pitch*degree, m.Roll*degree)
	onMap := func(a vector) vector {
		return robot.forward.times(a.x).minus(robot.right.times(a.y)).minus(robot.down.times(a.z))
	}
	return view{robot.eye.plus(onMap(own.eye)), onMap(own.right), onMap(own.down), onMap(own.forward)}
}

// facing returns the view from eye after a yaw, a pitch and a roll, in radians.
func facing(eye vector, yaw, pitch, roll float64) view {
	sinYaw, cosYaw := math.Sincos(yaw)
	sinPitch, cosPitch := math.Sincos(pitch)
	sinRoll, cosRoll := math.Sincos(roll)
	right := vector{sinYaw, -cosYaw, 0}
	down := vector{-sinPitch * cosYaw, -sinPitch * sinYaw, -cosPitch}
	return view{
		eye:     eye,
		right:   right.times(cosRoll).plus(down.times(sinRoll)),
		down:    down.times(cosRoll).minus(right.times(sinRoll)),
		forward: vector{cosPitch * cosYaw, cosPitch * sinYaw, -sinPitch},
	}
}

// along returns how far a ray moves in a direction for each metre of depth.
func (v view) along(direction vector) linear {
	return linear{float32(direction.dot(v.right)), float32(direction.dot(v.down)), float32(direction.dot(v.forward))}
}

type vector struct{ x, y, z float64 }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(k float64) vector { return vector{a.x * k, a.y * k, a.z * k} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }

// ray is a pixel's direction at a depth of 1, with x to the right and y down.
type ray struct{ x, y float32 }

// linear is a linear function of a ray. The inverse depth of any plane is one.
type linear struct{ x, y, c float32 }

func (f linear) at(r ray) float32      { return f.x*r.x + f.y*r.y + f.c }
func (f linear) minus(g linear) linear { return linear{f.x - g.x, f.y - g.y, f.c - g.c} }
