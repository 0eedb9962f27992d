package geom

// PlaneFit adds up points of a surface that is not upright. The zero value has none.
type PlaneFit struct {
	flat      LineFit
	moment    Vec2 // of the places, each times its height
	z, square float64
}

// Plane is the best plane through some points.
type Plane struct {
	Count    int
	Middle   Vec3
	Gradient Vec2    // uphill, as rise over run
	Residual float64 // the variance of their heights about it
	Spread   Line    // of their places
}

// Add takes a point.
func (f *PlaneFit) Add(p Vec3) {
	f.flat.Add(p.Flat(), 1)
	f.moment, f.z, f.square = f.moment.Add(p.Flat().Scale(p.Z)), f.z+p.Z, f.square+p.Z*p.Z
}

// Count returns the number of points.
func (f *PlaneFit) Count() int { return int(f.flat.Weight) }

// Fit returns the plane whose heights are nearest to the points'. They must not lie on one line.
func (f *PlaneFit) Fit() Plane {
	spread, share := f.flat.Fit(), 1/f.flat.Weight
	height := f.z * share
	// On the axes of the spread, the two grades are independent.
	moment, along, across := f.moment.Scale(share).Sub(spread.Middle.Scale(height)), spread.Direction, spread.Direction.Left()
	gradient := along.Scale(moment.Dot(along) / (spread.Along + Tiny)).Add(across.Scale(moment.Dot(across) / max(spread.Across, Tiny)))
	return Plane{f.Count(), spread.Middle.Up(height), gradient, max(f.square*share-height*height-gradient.Dot(moment), 0), spread}
}

// At returns the plane's height at a place.
func (p *Plane) At(place Vec2) float64 {
	return p.Middle.Z + p.Gradient.Dot(place.Sub(p.Middle.Flat()))
}

// Variance returns that of the plane's grade along a heading, if the errors of its points are independent.
func (p *Plane) Variance(heading Vec2) float64 {
	along, across := heading.Dot(p.Spread.Direction), heading.Cross(p.Spread.Direction)
	return p.Residual * (along*along/(p.Spread.Along+Tiny) + across*across/(max(p.Spread.Across, Tiny))) / float64(max(p.Count, 1))
}
