package geom

import "math"

// LineFit adds up weighted points. The zero value has none.
type LineFit struct {
	Weight     float64
	sum        Vec2
	xx, xy, yy float64
}

// Line is the best line through some points, with their variances along and across it.
type Line struct {
	Middle, Direction Vec2
	Along, Across     float64
}

// Add takes a point.
func (f *LineFit) Add(p Vec2, weight float64) {
	weighted := p.Scale(weight)
	f.Weight, f.sum = f.Weight+weight, f.sum.Add(weighted)
	f.xx, f.xy, f.yy = f.xx+weighted.X*p.X, f.xy+weighted.X*p.Y, f.yy+weighted.Y*p.Y
}

// Fit returns the line that the points lie nearest to. There must be one at least.
func (f *LineFit) Fit() Line {
	share := 1 / f.Weight
	middle := f.sum.Scale(share)
	xx, xy, yy := f.xx*share-middle.X*middle.X, f.xy*share-middle.X*middle.Y, f.yy*share-middle.Y*middle.Y
	half := math.Sqrt((xx-yy)*(xx-yy)/4 + xy*xy)
	along := (xx+yy)/2 + half
	direction := Vec2{along - yy, xy}
	if yy > xx {
		direction = Vec2{xy, along - xx}
	}
	return Line{middle, direction.Unit(), along, along - 2*half}
}
