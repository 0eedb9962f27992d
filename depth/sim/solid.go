package sim

import (
	"math"
	"slices"
)

// solid is a thing as the camera sees it. A ray is inside it at the inverse depths that are below
// those of all its front faces and above those of all its back faces.
type solid struct {
	shape       Shape
	front, back []linear
	// A cylinder is the part of its cuboid where a*w*w + 2*b*w + x*x + y*y <= 0 at inverse depth w.
	a       float32
	b, x, y linear
}

// set makes s the thing as seen from v, reusing its memory.
func (s *solid) set(t Thing, v view) {
	s.shape, s.front, s.back = t.Shape, s.front[:0], append(s.back[:0], linear{}) // nothing lies beyond infinity
	if t.Shape == Pit {
		t.Top = v.eye.z / 2 // through the floor, however it waves
	}
	if t.Shape == Cylinder {
		t.Length = t.Width
	}
	along, side := t.axes()
	centre := vector{t.X, t.Y, (t.Bottom + t.Top) / 2}.minus(v.eye)
	for _, sign := range [...]float64{-1, 1} {
		s.addFace(v, along.times(sign), centre, t.Length/2)
		s.addFace(v, side.times(sign), centre, t.Width/2)
	}
	s.addFace(v, vector{z: -1}, centre, (t.Top-t.Bottom)/2)
	s.addFace(v, vector{z: 1}.minus(along.times(t.Slope)), centre, (t.Top-t.Bottom)/2)
	centre.z = 0
	s.a = float32(centre.dot(centre) - t.Width*t.Width/4)
	s.b, s.x, s.y = v.along(centre.times(-1)), v.along(vector{x: 1}), v.along(vector{y: 1})
}

// addFace adds the face that lies reach from the centre along its outward normal.
func (s *solid) addFace(v view, normal, centre vector, reach float64) {
	const edgeOn = 1e-5 // metres: a face through the eye is moved by this much
	offset := normal.dot(centre) + reach
	if offset < -edgeOn {
		s.front = append(s.front, v.along(normal.times(1/offset)))
	} else {
		s.back = append(s.back, v.along(normal.times(1/max(offset, edgeOn))))
	}
}

// meets reports whether a ray of t may meet s.
func (s *solid) meets(t *tile) bool {
	for _, front := range s.front {
		for _, back := range s.back {
			if t.highest(front.minus(back)) < 0 {
				return false
			}
		}
	}
	return true
}

// within sets part to s without the faces that cannot matter in t.
func (s *solid) within(t *tile, part *solid) {
	front, back := part.front[:0], part.back[:0]
	for _, face := range s.front {
		if !slices.ContainsFunc(s.front, func(other linear) bool { return t.highest(other.minus(face)) < 0 }) {
			front = append(front, face)
		}
	}
	for _, face := range s.back {
		if !slices.ContainsFunc(s.back, func(other linear) bool { return t.highest(face.minus(other)) < 0 }) {
			back = append(back, face)
		}
	}
	*part = *s
	part.front, part.back = front, back
}

// draw puts s into a run of pixels. From inside a thing, the camera sees nothing but the thing.
func (s *solid) draw(rays []ray, inverse []float32, shows []int16, index int16) {
	const touching = 1e3 // 1/metres
	for i, ray := range rays {
		entry, exit := float32(touching), float32(0)
		for _, face := range s.front {
			if w := face.at(ray); w < entry {
				entry = w
			}
		}
		if entry < inverse[i] {
			continue
		}
		for _, face := range s.back {
			if w := face.at(ray); w > exit {
				exit = w
			}
		}
		if s.shape == Cylinder {
			entry, exit = s.round(ray, entry, exit)
		}
		switch {
		case s.shape != Pit && entry > exit && entry > inverse[i]:
			inverse[i], shows[i] = entry, index
		case s.shape == Pit && inverse[i] > exit:
			inverse[i], shows[i] = exit, index
		}
	}
}

// round narrows a ray's stretch inside the cuboid to that inside the cylinder.
func (s *solid) round(r ray, entry, exit float32) (float32, float32) {
	a, b, x, y := float64(s.a), float64(s.b.at(r)), float64(s.x.at(r)), float64(s.y.at(r))
	discriminant := b*b - a*(x*x+y*y)
	if discriminant < 0 {
		return 0, 0
	}
	root := math.Sqrt(discriminant)
	if a > 0 { // the eye is outside the circle
		entry = min(entry, float32((root-b)/a))
	}
	return entry, max(exit, float32((-root-b)/a))
}
