package geom

import (
	"math"
	"sync"
)

// Bearings are sorted into sectors, counter-clockwise from straight behind.
const (
	Sectors     = 180
	SectorAngle = 2 * math.Pi / Sectors
	Ahead       = Sectors / 2 // the sector whose middle is the x axis
)

// Bearing returns the direction of p, whose length is given, in sectors from the x axis. It is
// good to a twentieth of a degree, and several times as fast as [math.Atan2].
func Bearing(p Vec2, length float64) (bearing float64) {
	x, y := p.X, p.Y
	if x < 0 {
		if x, y, bearing = -x, -y, Ahead; y > 0 {
			bearing = -Ahead
		}
	}
	y /= length + x + Tiny // the tangent of half the angle to the x axis
	x = y * y
	return bearing + y*(0.995354*2/SectorAngle+x*(-0.288679*2/SectorAngle+x*(0.079331*2/SectorAngle)))
}

// SectorOf returns the sector that holds a [Bearing].
func SectorOf(bearing float64) int { return Wrap(int(bearing + (Ahead + 0.5))) }

// Wrap returns a sector that may be up to one turn out of bounds as one within them.
func Wrap(sector int) int {
	switch {
	case sector < 0:
		return sector + Sectors
	case sector >= Sectors:
		return sector - Sectors
	}
	return sector
}

// Headings returns the unit vector along the middle of each sector.
func Headings() *[Sectors]Vec2 { return headings() }

var headings = sync.OnceValue(func() *[Sectors]Vec2 {
	table := new([Sectors]Vec2)
	for i := range table {
		table[i] = Heading(float64(i-Ahead) * SectorAngle)
	}
	return table
})
