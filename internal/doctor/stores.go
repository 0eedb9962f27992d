package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// lowSpace is well above what the store grows to, in bytes.
const lowSpace = 100 << 20

func (e *exam) checkStateFolder() {
	const check = "state folder"
	dir := e.spec.Settings.Store.StateDir
	existing := dir
	info, err := os.Stat(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	var disk unix.Statfs_t
	if err == nil {
		err = errors.Join(unix.Access(existing, unix.W_OK|unix.X_OK), unix.Statfs(existing, &disk))
	}
	switch free := disk.Bavail * uint64(disk.Bsize); {
	case err != nil || !info.IsDir():
		e.problem(check, dir+" is not a folder that this user can write to", "give another with --state-dir")
	case free < lowSpace:
		e.problem(check, fmt.Sprintf("only %d MB are free at %s", free>>20, dir), "free some space, or snapshots will fail")
	case existing != dir:
		e.ok(check, "%s will be made on first use", dir)
	default:
		e.checkStateFiles(check, dir)
	}
}

func (e *exam) checkStateFiles(check, dir string) {
	for _, name := range []string{"token", "entities"} {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			e.problem(check, "other users can reach "+path, "chmod go-rwx "+path)
			return
		}
	}
	e.ok(check, "%s is writable and private", dir)
}

func (e *exam) checkRedis(ctx context.Context) {
	const check = "redis"
	if e.spec.Settings.Store.Redis == "" {
		e.ok(check, "none is named, so the agent must run on this machine")
	} else if err := e.store.Sync(ctx); err != nil {
		e.problem(check, err.Error(), "start it, or correct --redis; meanwhile everything is kept on disk")
	} else if e.store.RedisIsOpen(ctx) {
		e.problem(check, "it wants no password, so anyone who can reach it can put words into the agent's context",
			"set `requirepass` in redis.conf, and give redis://:PASSWORD@HOST in DEPTHWATCH_REDIS; an ACL must also have `user default off`")
	} else {
		e.ok(check, "it answers, and agrees with the disk")
	}
	for _, warning := range e.store.Warnings() {
		e.note("store", warning, "")
	}
}
