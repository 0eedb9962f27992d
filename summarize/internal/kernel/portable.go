package kernel

// none stands for a block that is no obstacle.
const none = 0xffff

// Portable is the kernel in plain Go.
func Portable(tiles []Tile, band *Band, limits *Limits) {
	reduceColumns(tiles, band, limits, 0)
}

// column holds the depths, less Limits.Least, of the blocks that one element of Rays stands for.
type column [1 << MaxShift]uint16

// reduceColumns reduces the columns from first onwards. first is a multiple of TileWidth.
func reduceColumns(tiles []Tile, band *Band, limits *Limits, first int) {
	var lanes [TileWidth]column
	var steps [TileWidth]int
	for start := first; start < band.Width; start += TileWidth {
		count, near := min(TileWidth, band.Width+band.Width&1-start), uint16(none)
		for i := range count {
			steps[i], near = readLane(&lanes[i], near, band, limits, start+i)
		}
		tile := &tiles[start/TileWidth]
		if *tile = (Tile{}); near > limits.Far {
			continue
		}
		tile.Near = near
		deepest := min((near+limits.Least)>>thickness, maxThickness)
		for i := range count {
			for step, z := range lanes[i][:steps[i]] {
				if excess := z - near; excess <= deepest {
					tile.Blocks++
					tile.Columns += uint8(i >> 1)
					tile.Rows += uint16(2*step + i&1)
					tile.Excess += excess
				}
			}
		}
	}
}

// readLane fills blocks, and returns their number and the least of them and near.
func readLane(blocks *column, near uint16, band *Band, limits *Limits, lane int) (steps int, nearest uint16) {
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
		half := int16(min(uint32(second)+uint32(least), none) >> 1)
		if uint16(product(half, k)-limits.Top) > uint16(limits.Floor-limits.Top) {
			second = none
		}
		blocks[steps], near = second, min(near, second)
		steps++
		k += step
	}
	return steps, near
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
