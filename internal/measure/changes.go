package measure

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/depthwatch/depthwatch/bench/accuracy"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// Changes scores what is found to have changed between two laps. It fails with [ErrMissed] if a target is missed.
func Changes(ctx context.Context, out Output, trials Trials) error {
	runs := []int{trials.Show}
	if trials.Show < 0 {
		runs = make([]int, trials.Count)
		for i := range runs {
			runs[i] = i
		}
	}
	progress, done := counting(out, "driving")
	changes, err := accuracy.FindChanges(ctx, trials.Seed, runs, func(laps accuracy.Laps, world *places.Map) error {
		if done(len(runs)); trials.Pictures == "" || trials.Show < 0 && laps.Missed == nil && laps.False == nil {
			return nil
		}
		return drawMap(world, filepath.Join(trials.Pictures, fmt.Sprintf("hall-%d.png", laps.Run)))
	})
	if progress.Clear(); err != nil {
		return err
	}
	return out.judge(changes)
}

func drawMap(world *places.Map, path string) error {
	raster, err := world.Raster(places.Crop{})
	if err != nil {
		return err
	}
	var picture bytes.Buffer
	if err := raster.WritePNG(&picture); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}
