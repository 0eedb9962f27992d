package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/link"
)

const maxWindow = 1000

// MaxSocketPath is the longest path of a Unix socket that both Linux and macOS take, in bytes.
const MaxSocketPath = 103

// Options say where a [Store] is and how much it keeps.
type Options struct {
	// Entity names the robot: letters, digits, "-" and "_".
	Entity string `yaml:"entity"`
	// StateDir is the state folder. Two state folders share nothing but what they put in Redis.
	StateDir string `yaml:"state_dir"`
	// Redis is the URL of a server, a Sentinel group or a Cluster. It may hold a password.
	Redis string `yaml:"redis"`
	// RedisCAFile is a PEM file of the authorities to trust for TLS, in place of the system's.
	RedisCAFile string `yaml:"redis_ca_file"`
	// RedisCertFile is a PEM file of this client's certificate, for a Redis that asks for one.
	RedisCertFile string `yaml:"redis_cert_file"`
	// RedisKeyFile is a PEM file of that certificate's key.
	RedisKeyFile string `yaml:"redis_key_file"`
	// RedisTimeout limits one exchange with Redis, connecting included.
	RedisTimeout time.Duration `yaml:"redis_timeout"`
	// Window is how many snapshots the window holds.
	Window int `yaml:"window"`
	// Retention is how long an idle conversation and its last snapshots are kept.
	Retention time.Duration `yaml:"retention"`
	// ConfirmWithin is the age under which a pose or robot report confirms waypoint and progress.
	ConfirmWithin time.Duration `yaml:"confirm_within"`
	// SocketDir moves the sidecar's socket out of the state folder, to SocketDir/ENTITY.sock.
	SocketDir string `yaml:"socket_dir"`
	// ServiceDir holds the packaged service's sockets, ENTITY.sock. Empty means never to try them.
	ServiceDir string `yaml:"service_dir"`

	// OneShot is for a process that answers one request, as a hook does: all its calls share one
	// reading of Redis and one listing of the disk. Otherwise each call reads both anew.
	OneShot bool `yaml:"-"`
	// Patient is for a caller who would rather wait than go without Redis: it is given longer, and
	// is tried even if it was silent a moment ago.
	Patient bool `yaml:"-"`
	// Clock replaces [clock.Now] in tests and the demo.
	Clock func() clock.Stamp `yaml:"-"`
}

// DefaultOptions returns the options for the entity "robot" in the user's state folder, without Redis.
func DefaultOptions() Options {
	return Options{
		Entity:        "robot",
		StateDir:      defaultStateDir(),
		RedisTimeout:  700 * time.Millisecond,
		Window:        5,
		Retention:     90 * 24 * time.Hour,
		ConfirmWithin: 10 * time.Second,
		ServiceDir:    "/run/depthwatch",
	}
}

// defaultStateDir is empty for a user without a home.
func defaultStateDir() string {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "depthwatch")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "depthwatch")
}

// Validate names the first key that breaks its rule.
func (o Options) Validate() error {
	switch {
	case !codec.IsName(o.Entity):
		return fmt.Errorf("entity %q is refused: use 1 to %d letters, digits, - and _", o.Entity, codec.MaxName)
	case o.StateDir == "":
		return errors.New("state_dir is empty: give --state-dir, or set HOME")
	case o.RedisTimeout <= 0:
		return errors.New("redis_timeout must be above zero, such as 700ms")
	case o.Window < 1 || o.Window > maxWindow:
		return fmt.Errorf("window must be from 1 to %d", maxWindow)
	case o.Retention < time.Hour:
		return errors.New("retention must be at least 1h")
	case o.ConfirmWithin <= 0:
		return errors.New("confirm_within must be above zero, such as 10s")
	case o.SocketDir != "" && len(filepath.Join(o.SocketDir, o.Entity+".sock")) > MaxSocketPath:
		return fmt.Errorf("socket_dir is too long: a socket's path is limited to %d bytes", MaxSocketPath)
	case (o.RedisCertFile == "") != (o.RedisKeyFile == ""):
		return errors.New("redis_cert_file and redis_key_file go together: give both")
	case o.Redis != "":
		if _, err := link.Parse(o.Redis); err != nil {
			return fmt.Errorf("redis: %w", err)
		}
	}
	return nil
}
