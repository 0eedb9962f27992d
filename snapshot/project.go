package snapshot

import (
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
)

// ProjectID returns what a project's rules and open work are filed under. Folders with the same id
// are one project.
func ProjectID(path string) string { return codec.Digest(path) }
