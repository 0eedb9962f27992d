package liveview

import (
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// Floor is the known floor as the page draws it.
type Floor struct {
	Frame   summarize.PoseFrame `json:"frame"`
	Cells   cells               `json:"cells"`
	Known   [2]pair             `json:"known"` // the least and the greatest x and y of what has been seen
	Trail   []pair              `json:"trail"`
	Changes []change            `json:"changes"`
}

type change struct {
	Kind  summarize.EventKind `json:"kind"`
	At    pair                `json:"at"`
	Width float64             `json:"width"`
	Time  time.Time           `json:"time"`
}

// NewFloor draws the floor that the robot was last on, with the changes of the last [Day]. It fails with [places.ErrEmpty].
func NewFloor(known *places.Map) (*Floor, error) {
	raster, err := known.Raster(places.Crop{Side: places.PictureSide, Since: time.Now().Add(-Day)})
	if err != nil {
		return nil, err
	}
	inks := [...]uint8{
		places.Free: ink(summarize.ClassFloor), places.Solid: ink(summarize.ClassObstacle), places.Drop: ink(summarize.ClassDrop), places.Void: ink(summarize.ClassUnknown),
	}
	canvas := newCanvas(raster.Columns, raster.Rows)
	low, high, at := [2]int{raster.Columns, raster.Rows}, [2]int{}, 0
	for kind, count := range raster.Runs.All {
		end := at + count
		for ; at < end && kind != places.Unknown; at++ {
			column, row := at%raster.Columns, at/raster.Columns
			canvas.Pix[at], low, high = inks[kind], [2]int{min(low[0], column), min(low[1], row)}, [2]int{max(high[0], column+1), row + 1}
		}
		at = end
	}
	floor := &Floor{Frame: raster.Frame, Trail: raster.Trail, Changes: []change{}}
	for i, corner := range [...][2]int{low, high} {
		floor.Known[i] = pair{raster.Origin[0] + float64(corner[0])*raster.CellSize, raster.Origin[1] + float64(corner[1])*raster.CellSize}
	}
	for _, c := range raster.Changes {
		floor.Changes = append(floor.Changes, change{c.Kind, pair{c.Place.X, c.Place.Y}, c.Width, c.Before})
	}
	floor.Cells, err = newCells(canvas, raster.Origin, raster.CellSize)
	return floor, err
}
