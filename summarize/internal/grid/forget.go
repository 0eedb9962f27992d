package grid

import "slices"

// Forget clears all that one sensor has shown.
func (g *Grid) Forget(sensor int) {
	for i, c := range g.floor {
		if c.sensor() == sensor {
			g.floor[i], g.checked[i] = 0, false
		}
	}
	l := &g.layers[sensor]
	for i := range slices.Backward(l.marks) {
		l.remove(i)
	}
}
