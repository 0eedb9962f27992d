package snapshot

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/internal/link"
)

const entitiesDir = "entities"

// What the state folder holds for each entity, under entities/ENTITY.
const (
	recordsDir       = "records"
	conversationsDir = "conversations"
	tempDir          = "tmp" // files that are still being written, or whose writers were killed
	silenceFile      = "redis-silence.json"
	untoldDir        = "untold" // see [Store.Postpone]
	damagedDir       = "damaged"
	activityFile     = "activity.json"
	countersFile     = "counters.json"
	eventsFile       = "events.jsonl"
	socketFile       = "sidecar.sock"
)

const maxWarnings = 8

// Store is one entity's memory. It is safe for concurrent use, by goroutines and by processes.
type Store struct {
	opts  Options
	dir   string
	redis *remote // nil without
	// failures are counted in memory where a process lives long, so that it does not write for each.
	failures *atomic.Uint64
	listing  atomic.Pointer[[]ref] // see [Store.listed]

	mu       sync.Mutex
	warnings []string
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
		opts.Clock = Now
	}
	s := &Store{opts: opts, dir: filepath.Join(opts.StateDir, entitiesDir, opts.Entity), failures: new(atomic.Uint64)}
	if opts.Redis != "" {
		address, _ := link.Parse(opts.Redis) // validated
		certificates := link.Certificates{CAFile: opts.RedisCAFile, CertFile: opts.RedisCertFile, KeyFile: opts.RedisKeyFile}
		s.redis = &remote{Link: link.New(address, certificates)}
	}
	return s, nil
}

// Close releases the store's connections.
func (s *Store) Close() error {
	if s.redis == nil {
		return nil
	}
	return s.redis.Close()
}

// Entity returns the name of the robot whose store this is.
func (s *Store) Entity() string { return s.opts.Entity }

// Now returns the present moment on the store's clock.
func (s *Store) Now() Stamp { return s.opts.Clock() }

// Dir returns the entity's private folder, which it makes if need be.
func (s *Store) Dir() (string, error) { return s.dir, makeDir(s.dir) }

func (s *Store) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

// Warnings returns, and forgets, what went wrong since the last call without failing a method:
// Redis away or refusing writes, a record damaged or too new. Each is one line for the user.
func (s *Store) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings := s.warnings
	s.warnings = nil
	return warnings
}

// warn keeps err for [Store.Warnings], and reports whether it is news.
func (s *Store) warn(err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := Inert(err.Error(), 400)
	if len(s.warnings) == maxWarnings || slices.Contains(s.warnings, line) {
		return false
	}
	s.warnings = append(s.warnings, line)
	return true
}

// Token returns the secret that guards HTTP and the embedded NATS server: the content of the state
// folder's file "token", which the first caller makes.
func (s *Store) Token() (string, error) {
	path := filepath.Join(s.opts.StateDir, "token")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createToken(path); err == nil {
			data, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("no token: %w", err)
	}
	token := string(bytes.TrimSpace(data))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s does not hold one word of ASCII: delete it, and a new token is made", path)
	}
	return token, nil
}

// createToken links where others would rename, so that of two first callers only one wins.
func createToken(path string) error {
	temp, err := writeTemp(filepath.Dir(path), []byte(randomHex(32)+"\n"), flushed)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if err := os.Link(temp, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func randomHex(size int) string {
	random := make([]byte, size)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// load reads a file that has a version. A damaged one is set aside and then counts as missing, so
// that it can be fetched or written again.
func (s *Store) load(path string, value any) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	switch err := decode(data, value); {
	case errors.Is(err, errDamaged):
		aside := s.path(damagedDir, filepath.Base(path))
		_ = makeDir(filepath.Dir(aside)) // failing this, the file is skipped where it is
		_ = os.Rename(path, aside)
		s.warn(fmt.Errorf("a damaged record was set aside as %s", aside))
		_ = s.pruneFiles(damagedDir, func(rank int, _ time.Duration) bool { return rank < maxDamaged })
		return nil, fmt.Errorf("%w: %w", ErrNotFound, err)
	case err != nil:
		return nil, fmt.Errorf("%s was %w", path, err)
	}
	return data, nil
}

// update changes a file under its lock. Change gets the file's value, or nil if there is none, and
// returns the value to write. Nothing is written if that fails or alters nothing.
func update[T any](ctx context.Context, s *Store, path string, change func(*T) (*T, error)) error {
	unlock, err := lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	value := new(T)
	before, err := s.load(path, value)
	if errors.Is(err, ErrNotFound) {
		value = nil
	} else if err != nil {
		return err
	}
	if value, err = change(value); err != nil {
		return err
	}
	after, err := encode(value)
	if err != nil || bytes.Equal(after, before) {
		return err
	}
	return s.writeFile(path, after, cached)
}
