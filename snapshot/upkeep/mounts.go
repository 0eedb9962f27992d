package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/loop"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	mountsFile  = "mounts.json"
	mountsEvery = time.Second
)

// mounts is the record of the mounts that were earned, one for each sensor.
type mounts struct {
	Version int                     `json:"version"`
	Mounts  []summarize.LearntMount `json:"mounts"`
}

// Mounts returns those that earlier runs have earned.
func Mounts(store *snapshot.Store) ([]summarize.LearntMount, error) {
	var kept mounts
	if _, err := store.Folder().Load(store.Folder().Path(mountsFile), &kept); err != nil && !errors.Is(err, codec.ErrNotFound) {
		return nil, err
	}
	return kept.Mounts, nil
}

// KeepMounts saves each new mount that learnt gives, until ctx ends. A sensor's mount is only ever replaced,
// so a run with another camera loses nothing unless it earns one itself.
func KeepMounts(ctx context.Context, store *snapshot.Store, log *slog.Logger, learnt func() []summarize.LearntMount) {
	saving := loop.Fault{What: "saving the cameras' mounts", Log: log, Count: store.CountFailure}
	kept, _ := Mounts(store) // saving tells of a record that cannot be read
	save := func() {
		all, changed := slices.Clone(kept), false
		for _, mount := range learnt() {
			if !slices.Contains(all, mount) {
				all = slices.DeleteFunc(all, func(old summarize.LearntMount) bool { return old.Sensor == mount.Sensor })
				all, changed = append(all, mount), true
			}
		}
		if !changed {
			return
		}
		err := saveMounts(store.Folder(), all)
		if saving.Note(err); err == nil {
			kept = all
		}
	}
	loop.Repeat(ctx, mountsEvery, nil, save)
	save()
}

func saveMounts(folder disk.Folder, all []summarize.LearntMount) error {
	path := folder.Path(mountsFile)
	if disk.IsNewerFile(path) {
		return codec.ErrNewerFormat
	}
	data, err := folder.Encode(mounts{codec.Version, all})
	if err != nil {
		return err
	}
	return folder.Write(path, data, disk.Flushed)
}
