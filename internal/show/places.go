package show

import (
	"fmt"
	"io"

	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// Places prints how much of a sheet is known.
func Places(w io.Writer, r *places.Raster) error {
	var t table
	t.row("Frame", join(", ", string(r.Frame), inert.Text(r.Map, shortText)))
	t.row("Extent", fmt.Sprintf("%.1f by %.1f m, from %.1f, %.1f", float64(r.Columns)*r.CellSize, float64(r.Rows)*r.CellSize, r.Origin[0], r.Origin[1]))
	t.row("Floor seen", fmt.Sprintf("%.0f m²", r.Area(places.Free)))
	t.row("Changes", fmt.Sprintf("%d in the last hour", len(r.Changes)))
	return t.print(w)
}
