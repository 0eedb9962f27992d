package snapshot_test

import (
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot"
)

func TestValidateNamesTheKey(t *testing.T) {
	for key, spoil := range map[string]func(*snapshot.Options){
		"entity":         func(o *snapshot.Options) { o.Entity = "" },
		"state_dir":      func(o *snapshot.Options) { o.StateDir = "" },
		"redis":          func(o *snapshot.Options) { o.Redis = "http://host" },
		"redis_key_file": func(o *snapshot.Options) { o.RedisCertFile = "client.pem" },
		"redis_timeout":  func(o *snapshot.Options) { o.RedisTimeout = 0 },
		"window":         func(o *snapshot.Options) { o.Window = 0 },
		"retention":      func(o *snapshot.Options) { o.Retention = 0 },
		"confirm_within": func(o *snapshot.Options) { o.ConfirmWithin = -1 },
		"socket_dir":     func(o *snapshot.Options) { o.SocketDir = strings.Repeat("/deep", 30) },
	} {
		opts := machine(t, "")
		check(t, opts.Validate())
		spoil(&opts)
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
