// Package kernel is the only code that touches every pixel. It tests them against the floor, and
// reduces a band of image rows to a row of tiles.
//
// Each block of 2x2 pixels counts at the depth of its second nearest. Two pixels must thus agree,
// which removes lone speckle, closes small holes, and keeps a line one pixel thick in either
// direction. A last odd row or column is doubled to fill its blocks.
//
// A block's distance below the camera is its depth times the downward part of its ray, whatever
// the pitch, roll and lens. With rays tabulated in fixed point, that is one 16-bit multiplication.
// [Portable] defines the arithmetic; the vector twins give the same bits for any input.
package kernel

const (
	// TileWidth is the number of columns in a tile.
	TileWidth = 8
	// StepRows is the number of rows that are taken at a time: an upper and a lower row of blocks.
	StepRows = 4
	// MaxShift is the greatest Band.Shift.
	MaxShift = 3
)

// Tile is the nearest surface among the obstacle blocks in [TileWidth] columns of a band: the
// nearest block, and those that are at most a sixteenth deeper. The assembly relies on its layout.
type Tile struct {
	Blocks uint8 // on that surface; zero if there is none, and the rest is then zero too
	// Columns and Rows add up the blocks' places, counted in blocks from the tile's corner.
	Columns uint8
	Rows    uint16
	Excess  uint16 // adds up by how much the blocks are deeper than the nearest
	Near    uint16 // the depth of the nearest, less Limits.Least
}

// A surface is 1 >> thickness of its depth thick, up to maxThickness, so that Excess cannot overflow.
const thickness, maxThickness = 4, 1023

// Limits place the floor and the robot's top. The assembly relies on their layout.
//
// A ray's downward part is k = x⊗DownX + y⊗DownY + DownZ, where a⊗b is (a·b + 2¹⁴) >> 15.
// A block of depth z lies (z/2)⊗k below the camera. All sums wrap at 16 bits.
type Limits struct {
	DownX, DownY, DownZ int16
	Top, Floor          int16  // an obstacle lies from Top to Floor below the camera
	Least               uint16 // depths below it are no reading
	Far                 uint16 // a tile with a greater Near is empty; at most MaxFar
}

// MaxFar returns the greatest Limits.Far that keeps blocks without a reading off every surface.
func MaxFar(least uint16) uint16 { return uint16(max(0xfffe-maxThickness-int(least), 0)) }

// Rays holds the directions of one step's blocks at a depth of 1. For an even u, element u is the
// upper block of columns u and u + 1, and element u + 1 is the lower.
type Rays struct{ X, Y []int16 }

func (r Rays) from(u int) Rays { return Rays{r.X[u:], r.Y[u:]} }

// Band is a strip of an image.
type Band struct {
	Pix         []uint16 // from the band's first pixel
	Stride      int
	Width, Rows int // at least 1 each; Rows is at most StepRows << Shift
	// Upper holds the rays of the first step, and Lower those 1 << Shift steps further down.
	// The steps between are interpolated. Shift is at most MaxShift.
	Upper, Lower Rays
	Shift        uint
}

// Func reduces a band to its first (Width + TileWidth - 1) / TileWidth tiles.
type Func func(tiles []Tile, band *Band, limits *Limits)

// Select returns the fastest kernel that this processor runs, or the portable one, with its name.
func Select(portable bool) (name string, reduce Func) {
	if all := vectors(); len(all) > 0 && !portable {
		return all[0].name, all[0].reduce
	}
	return "portable", Portable
}

// vector is a kernel in assembly, which takes a group of columns at a time.
type vector struct {
	name  string
	width int // of a group
}

// reduce gives whole tiles to the assembly, and what is left to the portable kernel.
func (v vector) reduce(tiles []Tile, band *Band, limits *Limits) {
	whole := band.Width / TileWidth * TileWidth
	if whole < v.width || band.Rows%StepRows != 0 || band.Rows > StepRows<<MaxShift {
		Portable(tiles, band, limits)
		return
	}
	// Indexing the last elements checks the bounds that the assembly takes on trust.
	_, _ = tiles[whole/TileWidth-1], band.Pix[(band.Rows-1)*band.Stride+whole-1]
	_, _, _, _ = band.Upper.X[whole-1], band.Upper.Y[whole-1], band.Lower.X[whole-1], band.Lower.Y[whole-1]
	v.reduceGroups(&tiles[0], band, limits, whole/v.width)
	if first := whole - v.width; whole%v.width != 0 {
		// The last group overlaps the one before.
		last := *band
		last.Pix, last.Upper, last.Lower = band.Pix[first:], band.Upper.from(first), band.Lower.from(first)
		v.reduceGroups(&tiles[first/TileWidth], &last, limits, 1)
	}
	reduceColumns(tiles, band, limits, whole)
}
