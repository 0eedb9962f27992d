package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// lacks returns the first pattern that text does not match, or "".
func lacks(text string, patterns ...string) string {
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return pattern
		}
	}
	return ""
}

func TestTheDemo(t *testing.T) {
	user := testenv.NewUser(t)
	scratch := t.TempDir()
	user.Env = append(user.Env, "TMPDIR="+scratch)
	printed := user.Run("demo")
	if missing := lacks(printed,
		`At waypoint 3 \(fossil hall\)`, `## Recovery Check`, `\[!\] Current waypoint: was 2 .*; now 3 \(fossil hall\)`, `\[!\] Obstacle status: obstacle 1\.\d m ahead (has moved|is new)`,
		`Meanwhile: drove 5\.\d m; blocked for 15 s near 2 \(meteorite case\) by a person-sized obstacle; reached 3`,
		`simulator`, `"Never enter the loading dock\."`, `Yes, let's go with the ramp`, `Visit the meteorite case`, `\*\*Ask user:\*\*`,
	); missing != "" {
		t.Errorf("no %s in:\n%s", missing, printed)
	}
	for _, dir := range []string{scratch, user.Home} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("the demo left %v in %s", left, dir)
		}
	}
}

// TestTheMainJob takes a real recording through NATS, the sidecar and the store into a recovery block.
func TestTheMainJob(t *testing.T) {
	bag := testenv.Data(t, "recordings", "sdk-bag-lab", "lab.bag")
	for _, store := range []string{"disk", "redis"} {
		t.Run(store, func(t *testing.T) {
			user := testenv.NewUser(t)
			user.Env = append(user.Env, "DEPTHWATCH_HOOKS_DEADLINE=30s", "DEPTHWATCH_REDIS_TIMEOUT=10s", "DEPTHWATCH_CONFIRM_WITHIN=10m")
			var redis *testenv.Redis
			if store == "redis" {
				redis = testenv.RealRedis(t)
				user.Env = append(user.Env, "DEPTHWATCH_REDIS="+redis.URL())
			}
			hook := func(fixture string) string {
				payload, err := os.ReadFile(testenv.Data(t, "agent-hosts", "fixtures", "hooks", fixture+".json"))
				if err != nil {
					t.Fatal(err)
				}
				return user.Try(string(payload), "hook").Stdout
			}
			var block string
			expectBlock := func(patterns ...string) {
				t.Helper()
				defer func() { t.Log(block) }()
				testenv.Eventually(t, "the block has "+strings.Join(patterns, " and "), func() bool {
					hook("PreCompact-manual")
					block = gjson.Get(hook("SessionStart-compact"), "hookSpecificOutput.additionalContext").String()
					return lacks(block, patterns...) == ""
				})
			}

			user.Sidecar("nats")
			publisher := user.Start("publish", bag, "--loop")
			user.Run("report", "--waypoint", "3", "--progress", "0.6", "--decision", "paused for obstacle")
			awaitCondition(t, user, live.Fresh)
			expectBlock(`^## Recovery Check`, `\[x\] Current waypoint: 3`, `\[[x!]\] Obstacle status: .*[01]\.\d m ahead`, `from a recording`,
				`\[x\] Tour progress: 60%`, `Last decision: paused for obstacle`)

			publisher.Stop()
			awaitCondition(t, user, live.CameraStale)
			expectBlock(`\[ \] Obstacle status: .*stale`)

			if redis != nil {
				testenv.Eventually(t, "Redis has every key", func() bool {
					keys := strings.Join(redis.Client.Keys(t.Context(), "memorable:robot:*").Val(), "\n")
					return lacks(keys, `:compaction:\d{8}T`, `:compaction:latest`, `:compaction:window`, `:depth:latest`, `:depth:events`) == ""
				})
			}
		})
	}
}

func TestSummarizeNeedsNoFlagForARealBag(t *testing.T) {
	printed := testenv.NewUser(t).Run("summarize", testenv.Data(t, "recordings", "sdk-bag-lab", "lab.bag"), "--json")
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	if len(lines) != 20 {
		t.Fatalf("got %d summaries", len(lines))
	}
	for field, within := range map[string][2]float64{
		"floor.height": {0.57, 0.69}, "floor.pitch": {17.5, 22.5}, "floor.roll": {8, 13}, "ahead.free": {0.75, 1.11},
	} {
		if got := gjson.Get(lines[0], field).Float(); got < within[0] || got > within[1] {
			t.Errorf("%s is %v, outside %v, in %s", field, got, within, lines[0])
		}
	}
}
