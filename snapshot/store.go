package snapshot

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/link"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
)

const entitiesDir = "entities"

// What the store itself keeps for each entity, under entities/ENTITY.
const (
	conversationsDir = "conversations"
	untoldDir        = "untold" // see [Store.Postpone]
	activityFile     = "activity.json"
	countersFile     = "counters.json"
)

// Errors that a caller may act on.
var (
	ErrNotFound    = codec.ErrNotFound
	ErrInvalid     = codec.ErrInvalid
	ErrNewerFormat = codec.ErrNewerFormat
)

// Store is one entity's memory. It is safe for concurrent use, by goroutines and by processes.
type Store struct {
	opts    Options
	disk    disk.Folder
	records *record.Folder
	redis   *replica.Replica // nil without
	shared  *shared

	mu       sync.Mutex
	warnings []string
}

// shared is what the stores of one entity in one process have in common.
type shared struct {
	link     *link.Link    // nil without Redis
	failures atomic.Uint64 // counted in memory where a process lives long, so that it does not write for each
	tallies  sync.Map      // Counters by state folder, as Redis last had them
	rules    sync.Map      // the last readRule of each subject
}

// Open returns the store that opts describe. It touches neither the disk nor the network.
func Open(opts Options) (*Store, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	var err error
	if opts.StateDir, err = filepath.Abs(opts.StateDir); err != nil {
		return nil, err
	}
	if opts.Clock == nil {
		opts.Clock = clock.Now
	}
	common := new(shared)
	if opts.Redis != "" {
		address, _ := link.Parse(opts.Redis) // validated
		common.link = link.New(address, link.Certificates{CAFile: opts.RedisCAFile, CertFile: opts.RedisCertFile, KeyFile: opts.RedisKeyFile})
	}
	return newStore(opts, common), nil
}

func newStore(opts Options, common *shared) *Store {
	s := &Store{opts: opts, shared: common}
	s.disk = disk.Folder{Dir: filepath.Join(opts.StateDir, entitiesDir, opts.Entity), Warn: s.Warn, Token: s.existingToken}
	if opts.OneShot {
		s.disk.Token = sync.OnceValue(s.existingToken)
	}
	s.records = &record.Folder{
		Disk: s.disk, ListOnce: opts.OneShot,
		Retention: record.Retention{Window: opts.Window, Idle: opts.Retention, Now: opts.Clock},
	}
	if common.link != nil {
		s.redis = replica.New(common.link, s.records, replica.Options{
			Entity: opts.Entity, Timeout: opts.RedisTimeout, OneShot: opts.OneShot, Patient: opts.Patient,
			Tally: s.ownTally, Tallied: s.noteTally,
		})
	}
	return s
}

// Request returns the store for one request of a server's. It has warnings of its own, so that none
// goes to another caller, and s's connections, so it is not to be closed.
func (s *Store) Request() *Store { return newStore(s.opts, s.shared) }

// Patient is [Store.Request] for background work: see [Options.Patient].
func (s *Store) Patient() *Store {
	opts := s.opts
	opts.Patient, opts.OneShot = true, false
	return newStore(opts, s.shared)
}

// Sibling is [Store.Request] for another entity: see [Options.OneShot].
func (s *Store) Sibling(entity string) *Store {
	opts := s.opts
	opts.Entity, opts.OneShot = entity, true
	return newStore(opts, &shared{link: s.shared.link})
}

// Close releases the store's connections.
func (s *Store) Close() error {
	if s.redis == nil {
		return nil
	}
	return s.redis.Close()
}

// Sync merges the disk with Redis now, and says why if it could not. Other methods do so by themselves.
func (s *Store) Sync(ctx context.Context) error {
	if s.redis == nil {
		return nil
	}
	return s.redis.Sync(ctx)
}

// RedisIsOpen reports whether the store's Redis lets in a client that has no password.
func (s *Store) RedisIsOpen(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, s.opts.RedisTimeout)
	defer cancel()
	return s.redis != nil && s.redis.AdmitsAnyone(ctx, s.redis.Keys.Live())
}

// Options returns the options that the store was opened with.
func (s *Store) Options() Options { return s.opts }

// Entity returns the name of the robot whose store this is.
func (s *Store) Entity() string { return s.opts.Entity }

// Now returns the present moment on the store's clock.
func (s *Store) Now() clock.Stamp { return s.opts.Clock() }

// Dir returns the entity's private folder, which it makes if need be.
func (s *Store) Dir() (string, error) { return s.disk.Dir, disk.MakeDir(s.disk.Dir) }

// Folder returns the entity's files, for the packages below this one.
func (s *Store) Folder() disk.Folder { return s.disk }

// Replica returns the entity's part of Redis, or nil without one, for the packages below this one.
func (s *Store) Replica() *replica.Replica { return s.redis }
