package grid

// CopyTo makes a grid of the same robot and sensors answer [Grid.Marks] and [Grid.Floor] as g does.
// The copy is only for reading.
func (g *Grid) CopyTo(to *Grid) {
	*to.floor = *g.floor
	to.column, to.row, to.edge, to.now = g.column, g.row, g.edge, g.now
	for i := range g.layers {
		to.layers[i].marks = append(to.layers[i].marks[:0], g.layers[i].marks...)
	}
}
