package snapshot

import (
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
)

// ProjectID returns what a project's rules and open work are filed under. The folders and work trees of
// one git repository are one project.
func ProjectID(path string) string { return codec.Digest(Repository(path)) }
