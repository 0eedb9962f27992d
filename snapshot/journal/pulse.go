package journal

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// PulseFile holds a sidecar's last pulse where it outlasts the process and wears no disk: in Linux's
// shared memory. The zero value is for a system that has none, and holds nothing.
type PulseFile struct{ path string }

// OpenPulse returns the file of a store's entity.
func OpenPulse(store *snapshot.Store) PulseFile {
	dir := fmt.Sprintf("/dev/shm/depthwatch-%d", os.Getuid())
	_ = os.Mkdir(dir, disk.PrivateDir) // it may be there, and the check tells if it is not
	if disk.CheckPrivate(dir) != nil {
		return PulseFile{}
	}
	return PulseFile{filepath.Join(dir, codec.Digest(store.Folder().Dir)+".pulse")}
}

// Read returns the pulse that a killed run has left, or zero.
func (f PulseFile) Read() (pulse live.Pulse) {
	if data, err := os.ReadFile(f.path); err != nil || json.Unmarshal(data, &pulse) != nil {
		return live.Pulse{}
	}
	return pulse
}

// Write does what it can. Without a pulse, the next run only does not know how long it was away.
func (f PulseFile) Write(pulse live.Pulse) {
	if data, err := json.Marshal(pulse); err == nil && f.path != "" {
		_ = os.WriteFile(f.path, data, disk.PrivateFile)
	}
}

// Remove is for a run that has said in the journal that it stopped.
func (f PulseFile) Remove() { _ = os.Remove(f.path) }
