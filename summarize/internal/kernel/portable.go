package kernel

// Portable is the kernel in plain Go.
func Portable(cells []Cell, band *Band, limits *Limits) {
	reduceColumns(cells, band, limits, 0)
}

// reduceColumns reduces the columns from first onwards. first is a multiple of CellWidth.
func reduceColumns(cells []Cell, band *Band, limits *Limits, first int) {
	for start := first; start < band.Width; start += CellWidth {
		near := Empty
		for lane := start; lane < min(start+CellWidth, band.Width+band.Width&1); lane++ {
			near = reduceLane(near, band, limits, lane)
		}
		cells[start/CellWidth] = near
	}
}

// reduceLane lowers near to the nearest obstacle among the blocks that one element of Rays stands for.
func reduceLane(near Cell, band *Band, limits *Limits, lane int) Cell {
	k := limits.down(&band.Upper, lane)
	step := (limits.down(&band.Lower, lane) - k) >> band.Shift
	pix, least := band.Pix, limits.Least
	left := lane &^ 1
	right := min(1, band.Width-1-left)
	last := (band.Rows-1)*band.Stride + left
	for upper := 2*(lane&1)*band.Stride + left; upper <= last; upper += StepRows * band.Stride {
		lower := min(upper+band.Stride, last)
		// Subtracting least wraps "no reading" round to the far end, where a minimum ignores it.
		second := Second(pix[upper]-least, pix[upper+right]-least, pix[lower]-least, pix[lower+right]-least)
		half := int16(min(uint32(second)+uint32(least), uint32(Empty)) >> 1)
		if uint16(product(half, k)-limits.Top) <= uint16(limits.Floor-limits.Top) {
			near = min(near, Cell(second))
		}
		k += step
	}
	return near
}

// Second returns the second least of a block's four values.
func Second(a, b, c, d uint16) uint16 {
	return min(max(min(a, c), min(b, d)), max(a, c), max(b, d))
}

func (l *Limits) down(rays *Rays, lane int) int16 {
	return product(rays.X[lane], l.DownX) + product(rays.Y[lane], l.DownY) + l.DownZ
}

// product is a⊗b: VPMULHRSW on amd64, and SQRDMULH on arm64. The two differ only when both factors
// are -32768, so DownX and DownY must not be.
func product(a, b int16) int16 {
	return int16((int32(a)*int32(b) + 1<<14) >> 15)
}
