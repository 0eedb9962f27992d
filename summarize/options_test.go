package summarize_test

import (
	"math"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/summarize"
)

func TestAnImpossibleSettingIsNamed(t *testing.T) {
	for key, spoil := range map[string]func(*summarize.Options){
		"robot.width":    func(o *summarize.Options) { o.Width = 60 },
		"robot.height":   func(o *summarize.Options) { o.Height = 0 },
		"range":          func(o *summarize.Options) { o.Range = math.NaN() },
		"slow_distance":  func(o *summarize.Options) { o.SlowDistance = o.StopDistance / 2 },
		"mount.height":   func(o *summarize.Options) { o.Mount.Pitch = 10 },
		"mount.pitch":    func(o *summarize.Options) { o.Mount = summarize.Mount{Height: 1, Pitch: 100} },
		"offset.forward": func(o *summarize.Options) { o.Offset.Forward = -30 },
		"mask 1":         func(o *summarize.Options) { o.Mask = []summarize.Region{{Top: 400, Right: 640, Bottom: 480}} },
		"arrival_radius": func(o *summarize.Options) { o.Route.ArrivalRadius = -1 },
	} {
		options := summarize.DefaultOptions()
		spoil(&options)
		if _, err := summarize.New(options); err == nil || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("got %v, want an error about %s", err, key)
		}
	}
}
