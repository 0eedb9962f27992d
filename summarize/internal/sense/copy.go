package sense

import "slices"

// CopyTo makes another camera, which may be the zero value, answer [Camera.Classify] and Project as c does
// now, once it is given a copy of the frame. The copy is for nothing else.
func (c *Camera) CopyTo(to *Camera) {
	lanes := to.fan.lanes[:0]
	lanes = append(lanes, c.fan.lanes...)
	for i := range lanes {
		if l := &lanes[i]; l.slopes {
			l.knots = slices.Clone(l.knots)
		}
	}
	*to = *c
	to.fan.lanes = lanes
}
