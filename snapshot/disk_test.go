package snapshot_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// The test binary is also the process that the tests kill and race: these name its job and folder.
const jobVariable, folderVariable = "SNAPSHOT_TEST_JOB", "SNAPSHOT_TEST_FOLDER"

// childWindow is as many snapshots as one child saves, so that none of them rolls out while it runs.
const childWindow = 30

var shared = conversation.Key{Conversation: "shared"}

func TestMain(m *testing.M) {
	if job := os.Getenv(jobVariable); job != "" {
		if err := runChild(job); err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

func runChild(job string) error {
	opts := snapshot.DefaultOptions()
	opts.StateDir, opts.Window = os.Getenv(folderVariable), childWindow
	store, ctx := must(snapshot.Open(opts)), context.Background()
	if job == "update" {
		store.Count(ctx, snapshot.Counters{Recovered: 1})
		return errors.Join(addTheme(ctx, store), store.LogCompaction(ctx, snapshot.Activity{Number: os.Getpid()}))
	}
	for range childWindow {
		fmt.Println(must(store.Save(ctx, snapshot.Snapshot{Key: shared, Note: strings.Repeat("long enough to tear ", 1000)})).ID)
		if err := addTheme(ctx, store); err != nil {
			return err
		}
	}
	return nil
}

func addTheme(ctx context.Context, store *snapshot.Store) error {
	return store.UpdateConversation(ctx, shared, func(c *conversation.Record) error {
		c.Memory.Themes = append(c.Memory.Themes, "x")
		return nil
	})
}

func child(job string, opts snapshot.Options) *exec.Cmd {
	command := exec.Command(must(os.Executable()))
	command.Env, command.Stderr = append(os.Environ(), jobVariable+"="+job, folderVariable+"="+opts.StateDir), os.Stderr
	return command
}

func TestKillsLoseNoAcknowledgedSnapshot(t *testing.T) {
	t.Parallel()
	opts := machine(t, "")
	opts.Window = childWindow
	store, random := open(t, opts), rand.New(rand.NewPCG(5, 200))
	for range 200 {
		writer := child("save", opts)
		lines := bufio.NewScanner(must(writer.StdoutPipe()))
		check(t, writer.Start())
		var acknowledged []string
		for lines.Scan() {
			if acknowledged = append(acknowledged, lines.Text()); len(acknowledged) == 1 {
				time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
				check(t, writer.Process.Kill())
			}
		}
		if err := writer.Wait(); len(acknowledged) == 0 {
			t.Fatalf("the writer saved nothing: %v", err)
		}
		for _, id := range acknowledged {
			equal(t, "the note's length", len(must(store.Get(t.Context(), id)).Note), 20000)
		}
	}
	check(t, addTheme(t.Context(), store)) // no lock is left held
	for path, content := range files(t, opts.StateDir) {
		if strings.Contains(path, "/damaged/") || strings.HasSuffix(path, ".json") && !json.Valid([]byte(content)) {
			t.Errorf("%s is unreadable", path)
		}
	}
}

func TestFiftyProcessesLoseNoUpdate(t *testing.T) {
	t.Parallel()
	opts := machine(t, "")
	var children []*exec.Cmd
	for i := range 50 {
		children = append(children, child("update", opts))
		check(t, children[i].Start())
	}
	for _, c := range children {
		check(t, c.Wait())
	}
	store := open(t, opts)
	equal(t, "updates", len(must(store.Conversation(shared)).Memory.Themes), 50)
	equal(t, "activity", len(must(store.Activity())), 50)
	equal(t, "counters", store.Counters(), snapshot.Counters{Compactions: 50, Recovered: 50})
}

func TestWaitForALockEndsWithItsContext(t *testing.T) {
	store := open(t, machine(t, ""))
	check(t, store.UpdateConversation(t.Context(), shared, func(*conversation.Record) error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := addTheme(ctx, store); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline", err)
		}
		return nil
	}))
	check(t, addTheme(t.Context(), store)) // the waiter that gave up does not keep the lock
	equal(t, "updates", len(must(store.Conversation(shared)).Memory.Themes), 1)
}

func TestUnchangedConversationIsNotWritten(t *testing.T) {
	opts := machine(t, "")
	store := open(t, opts)
	check(t, addTheme(t.Context(), store))
	before := must(os.Stat(fileOf(t, opts, "conversations")))
	check(t, store.UpdateConversation(t.Context(), shared, func(*conversation.Record) error { return nil }))
	failure := errors.New("changed its mind")
	err := store.UpdateConversation(t.Context(), shared, func(c *conversation.Record) error { c.Memory.Themes = nil; return failure })
	equal(t, "the error is passed on", errors.Is(err, failure), true)
	equal(t, "same file", os.SameFile(before, must(os.Stat(fileOf(t, opts, "conversations")))), true)
}

func TestDamagedRecordHidesNoOther(t *testing.T) {
	for name, content := range map[string]string{"empty": "", "torn": `{"version":1,"id":"2`, "zeros": "\x00\x00\x00", "other JSON": "[1]", "wrong type": `{"version":1,"live":7}`} {
		t.Run(name, func(t *testing.T) {
			opts := machine(t, "")
			store := open(t, opts)
			older, newer := save(t, store, snapshot.Compaction, "a"), save(t, store, snapshot.Compaction, "a")
			check(t, os.WriteFile(fileOf(t, opts, newer), []byte(content), 0o600))
			check(t, os.WriteFile(filepath.Join(filepath.Dir(fileOf(t, opts, older)), "notes.json"), nil, 0o600))
			equal(t, "latest", must(store.LatestOf(t.Context(), conversation.Key{Conversation: "a"})).ID, older)
			contains(t, warnings(store), "damaged", newer)
			equal(t, "set aside", string(must(os.ReadFile(fileOf(t, opts, "damaged")))), content)
		})
	}
}

func TestDamagedConversationRestartsFromItsSnapshot(t *testing.T) {
	opts := machine(t, "")
	store := open(t, opts)
	check(t, addTheme(t.Context(), store))
	must(store.Save(t.Context(), snapshot.Snapshot{Key: shared, Memory: conversation.Memory{Themes: []string{"saved"}}}))
	check(t, os.Truncate(fileOf(t, opts, "conversations"), 0))
	check(t, addTheme(t.Context(), store))
	equal(t, "themes", must(store.Conversation(shared)).Memory.Themes, []string{"saved", "x"})
}

func TestNewerFormatIsRefusedAndKept(t *testing.T) {
	const future = `{"version":2,"live":"another shape"}`
	opts := machine(t, "")
	store := open(t, opts)
	id := save(t, store, snapshot.Compaction, "a")
	check(t, addTheme(t.Context(), store))
	paths := []string{fileOf(t, opts, id), fileOf(t, opts, "conversations"), fileOf(t, opts, "counters")}
	for _, path := range paths {
		check(t, os.WriteFile(path, []byte(future), 0o600))
	}
	_, reading := store.Get(t.Context(), id)
	for _, err := range []error{reading, addTheme(t.Context(), store)} {
		if !errors.Is(err, snapshot.ErrNewerFormat) {
			t.Errorf("got %v, want ErrNewerFormat", err)
		}
	}
	for range 8 {
		save(t, store, snapshot.Compaction, "a")
	}
	equal(t, "snapshots", len(kept(t, store)), 5)
	contains(t, warnings(store), "newer depthwatch")
	for _, path := range paths {
		equal(t, path, string(must(os.ReadFile(path))), future)
	}
}

func TestIDsCannotEscape(t *testing.T) {
	hostile := []string{"..", "../../outside", "/etc/passwd", "a/b", "a:b", "a.b", "*", ">", "{a}", "a b", "a\nb", "a\x00", strings.Repeat("long", 200)}
	opts := machine(t, "")
	store := open(t, opts)
	for _, id := range hostile {
		bad := opts
		bad.Entity = id
		if _, err := snapshot.Open(bad); err == nil {
			t.Errorf("entity %q was taken", id)
		}
		for _, key := range []conversation.Key{{Conversation: id}, {Conversation: "a", Agent: id}} {
			check(t, store.UpdateConversation(t.Context(), key, func(*conversation.Record) error { return nil }))
			saved := must(store.Save(t.Context(), snapshot.Snapshot{Key: key}))
			equal(t, "its own snapshot", must(store.LatestOf(t.Context(), key)).ID, saved.ID)
		}
	}
	equal(t, "conversations", len(must(filepath.Glob(store.Folder().Path("conversations", "*.json")))), 2*len(hostile))
	for path := range files(t, filepath.Dir(opts.StateDir)) {
		if !strings.HasPrefix(path, must(store.Dir())+"/") {
			t.Errorf("%s is outside the entity's folder", path)
		}
	}
}

func TestFilesArePrivate(t *testing.T) {
	opts := machine(t, "")
	robot := startSidecar(t, opts)
	robot.arrive("3")
	robot.stop()
	must(robot.store.Token())
	save(t, robot.store, snapshot.Compaction, "a")
	check(t, addTheme(t.Context(), robot.store))
	check(t, filepath.WalkDir(opts.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if mode := must(entry.Info()).Mode(); mode.Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
		return err
	}))
}

func TestTokenIsMadeOnce(t *testing.T) {
	opts := machine(t, "")
	tokens := make([]string, 16)
	var group sync.WaitGroup
	for i := range tokens {
		store := open(t, opts)
		group.Go(func() { tokens[i] = must(store.Token()) })
	}
	group.Wait()
	path := filepath.Join(opts.StateDir, "token")
	equal(t, "files", files(t, opts.StateDir), map[string]string{path: tokens[0] + "\n"})
	equal(t, "different tokens", len(slices.Compact(tokens)), 1)

	check(t, os.WriteFile(path, []byte("chosen-by-hand\r\n"), 0o600))
	equal(t, "an edited token", must(open(t, opts).Token()), "chosen-by-hand")
	check(t, os.WriteFile(path, nil, 0o600))
	if token, err := open(t, opts).Token(); err == nil {
		t.Errorf("an empty file gave the token %q", token)
	}
}

func TestReadingMakesNothing(t *testing.T) {
	opts := machine(t, "")
	store := open(t, opts)
	client.New(store).Status(t.Context())
	client.New(store).Fleet(t.Context())
	must(store.Standing(t.Context()))
	must(client.New(store).Events(t.Context(), time.Hour))
	if _, err := os.Stat(opts.StateDir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the state folder: got %v, want it absent", err)
	}
}

func TestSaveFailsAloudWithoutADisk(t *testing.T) {
	opts := machine(t, "")
	store := open(t, opts)
	check(t, os.WriteFile(filepath.Join(must(store.Dir()), "tmp"), nil, 0o600)) // where a folder must go
	if _, err := store.Save(t.Context(), snapshot.Snapshot{}); err == nil {
		t.Fatal("the snapshot was acknowledged")
	}
	equal(t, "store errors", store.Counters().StoreErrors, 1)
}

func TestAgeSurvivesTheWallClock(t *testing.T) {
	var c testClock
	opts := machine(t, "")
	opts.Clock = c.now
	store := open(t, opts)
	saved := must(store.Save(t.Context(), snapshot.Snapshot{}))
	c.pass(38 * time.Second)
	for _, jump := range []time.Duration{time.Hour, -57 * 365 * 24 * time.Hour} {
		c.jump(jump)
		latest := must(store.Latest(t.Context()))
		equal(t, "age", latest.Age.String(), "38 s")
		equal(t, "age of a time in it", latest.AgeOf(saved.Time.Add(-time.Minute)).String(), "98 s")
	}
	opts.Clock = func() clock.Stamp {
		return clock.Stamp{Time: time.Unix(600, 0), Boot: "second", Uptime: 10 * time.Minute}
	}
	equal(t, "age after a boot in 1970", must(open(t, opts).Latest(t.Context())).Age.String(), "10 min")
}

func TestActivityIsBoundedAndFilledInLater(t *testing.T) {
	store := open(t, machine(t, ""))
	for number := range 120 {
		check(t, store.LogCompaction(t.Context(), snapshot.Activity{Key: shared, Number: number + 1, Trigger: "auto", Doing: strconv.Itoa(number)}))
	}
	check(t, store.LogCompaction(t.Context(), snapshot.Activity{Key: shared, Number: 120, TokensBefore: 95000}))
	log := must(store.Activity())
	equal(t, "entries", len(log), 100)
	equal(t, "the last", fmt.Sprint(log[0].Number, log[0].Trigger, log[0].TokensBefore), "120auto95000")
	equal(t, "count", store.Counters().Compactions, 120)
}

func TestOldConversationsGoAndPinsStay(t *testing.T) {
	c := testClock{runs: true}
	opts := machine(t, "")
	opts.Clock = c.now
	store := open(t, opts)
	must(store.Pin(t.Context(), "for ever", false))
	converse := func(name string) {
		check(t, store.UpdateConversation(t.Context(), conversation.Key{Conversation: name}, func(*conversation.Record) error { return nil }))
		save(t, store, snapshot.Compaction, name)
	}
	for i := range 25 {
		converse(strconv.Itoa(i))
	}
	equal(t, "snapshots within the retention", len(kept(t, store)), 25)
	c.pass(opts.Retention + time.Hour)
	converse("new")
	equal(t, "snapshots", len(kept(t, store)), 10)
	equal(t, "conversations and locks", len(files(t, filepath.Join(must(store.Dir()), "conversations"))), 2*11)
	equal(t, "pins", pinned(t, store), []string{"for ever"})
}
