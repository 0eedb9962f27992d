package configs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// isolate gives the test a home of its own, and takes the caller's DEPTHWATCH_* variables away.
func isolate(t *testing.T) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "DEPTHWATCH_") || strings.HasPrefix(name, "XDG_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
}

func saved(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loaded(t *testing.T, files []string, flags ...Override) *Settings {
	t.Helper()
	settings, err := Load(files, flags)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func difference(want, got *Settings) string {
	return cmp.Diff(want, got, cmpopts.IgnoreFields(Settings{}, "Files", "overrides"))
}

func TestEachLayerOverridesTheOneBefore(t *testing.T) {
	isolate(t)
	saved(t, UserFile(), "entity: file\nwindow: 7\nhttp: 127.0.0.1:1\nmount: {height: 1, pitch: 2, roll: 3}\n")
	t.Setenv("DEPTHWATCH_ENTITY", "variable")
	t.Setenv("DEPTHWATCH_HTTP", "127.0.0.1:2")
	t.Setenv("DEPTHWATCH_HTTP_HOSTS", "a.example,b.example")
	t.Setenv("DEPTHWATCH_NATS", "nats://127.0.0.1:3,nats://127.0.0.1:4")
	t.Setenv("DEPTHWATCH_PORT", "set by a container platform")

	want := Defaults()
	want.Store.Entity, want.Store.Window = "flag", 7
	want.HTTP = HTTP{Listen: "127.0.0.1:2", Hosts: []string{"a.example", "b.example"}}
	want.NATS.URL = "nats://127.0.0.1:3,nats://127.0.0.1:4"
	want.Summary.Mount = summarize.Mount{Height: 0.6, Pitch: -5}
	if diff := difference(want, loaded(t, nil, Override{Key: "entity", Value: "flag"}, Override{Key: "mount", Value: "0.6,-5"})); diff != "" {
		t.Error(diff)
	}
}

func TestTheWorkingDirectoryIsNeverRead(t *testing.T) {
	isolate(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"config.yaml", "depthwatch.yaml", "depthwatch/config.yaml", ".config/depthwatch/config.yaml"} {
		saved(t, name, "entity: stranger\n")
	}
	t.Setenv("HOME", ".")
	t.Setenv("DEPTHWATCH_STATE_DIR", t.TempDir())
	if entity := loaded(t, nil).Store.Entity; entity != "robot" {
		t.Errorf("the entity is %s", entity)
	}
}

func TestAHandEditedFileReadsAsTheCleanOne(t *testing.T) {
	isolate(t)
	dir := t.TempDir()
	const clean = "entity: guide\nroute: tour.csv\nstop_distance: 0.3\nmount:\n  height: 0.6\n  pitch: 20\n"
	want := loaded(t, []string{saved(t, filepath.Join(dir, "clean.yaml"), clean)})
	if want.Route != filepath.Join(dir, "tour.csv") {
		t.Errorf("the route is %s, not the one beside the file", want.Route)
	}
	for name, text := range map[string]string{
		"CRLF and BOM":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         string(depth.Bytes(utf16.Encode([]rune("\ufeff" + clean)))),
		"case, dashes":   "Entity: guide\nROUTE: tour.csv\nStop-Distance: 0.3\nMount: {Height: 0.6, Pitch: 20}",
		"dots, comments": "# Guide\n---\n\nentity: \"guide\" # ours\nroute: ./tour.csv\nstop distance: .3\nmount.height: 0.6\nmount.pitch: 20\nredis:\n",
		"pasted, quoted": strings.NewReplacer(" ", "\u00a0", "0.3", `"0.3"`).Replace(clean),
		"short mount":    "entity: guide\nroute: tour.csv\nstop_distance: 0.3\nmount: 0.6, 20\n",
		"list mount":     "entity: guide\nroute: tour.csv\n---\nstop_distance: 0.3\nmount: [0.6, 20]\n",
		"JSON":           `{"entity":"guide","route":"tour.csv","stop_distance":0.3,"mount":{"height":0.6,"pitch":20}}`,
	} {
		if diff := difference(want, loaded(t, []string{saved(t, filepath.Join(dir, "edited.yaml"), text)})); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAMistakeIsNamed(t *testing.T) {
	isolate(t)
	for text, want := range map[string]string{
		"entity: a\nentiti: b":          `:2: unknown key "entiti"`,
		"robot:\n  wdith: 1":            `:2: unknown key "robot.wdith": the keys here are width, height`,
		"entity: a\nEntity: b":          ":2: entity is given twice",
		"range: 0,5":                    ":1: range takes a number",
		"range: 6 m":                    ":1: range takes a number",
		"window: 2.5":                   ":1: window takes a whole number",
		"confirm_within: 10":            ":1: confirm_within takes a time with its unit",
		"mount: 0.6":                    ":1: mount takes values for height, pitch, roll",
		"mask: [{left: 0, rihgt: 1}]":   ":1: mask takes a list",
		"robot:\n\twidth: 1":            "indented with spaces",
		"just a title":                  ":1: expected settings",
		"robot: {width: 60}":            "robot.width is 60",
		"entity: ../other":              "is refused",
		"nats: {password: [hunter2]}":   "nats.password takes one line of text",
		"camera: {depth_unit: 1000}":    "--depth-unit is 1000",
		"http: nowhere":                 "http.listen",
		"window: redis://:hunter2@host": "window takes a whole number",
	} {
		_, err := Load([]string{saved(t, filepath.Join(t.TempDir(), "s.yaml"), text)}, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gives %v, want one line with %q", text, err, want)
		}
	}
}

func TestArgumentsReproduceTheSettingsWithoutAPassword(t *testing.T) {
	isolate(t)
	t.Chdir(t.TempDir())
	t.Setenv("DEPTHWATCH_REDIS", "redis://agent:hunter2@127.0.0.1:1")
	t.Setenv("DEPTHWATCH_ENTITY", "overridden")
	want := loaded(t, []string{saved(t, "s.yaml", "window: 9")},
		Override{Key: "entity", Value: "guide"}, Override{Key: "state_dir", Value: "state"},
		Override{Key: "nats.password", Value: "hunter2"}, Override{Key: "nats.user", Value: "me"},
		Override{Key: "nats", Value: "nats://127.0.0.1:2"})
	arguments, err := want.Arguments()
	if err != nil || strings.Contains(strings.Join(arguments, " "), "hunter2") {
		t.Fatalf("the arguments are %q (%v)", arguments, err)
	}
	if again, _ := want.Arguments(); !slices.Equal(arguments, again) {
		t.Errorf("the second time they are %q, not %q", again, arguments)
	}

	isolate(t)
	t.Chdir(t.TempDir())
	var files []string
	var flags []Override
	for pair := range slices.Chunk(arguments, 2) {
		key, value, _ := strings.Cut(pair[1], "=")
		if i := slices.IndexFunc(Flags(), func(flag Flag) bool { return "--"+flag.Name == pair[0] }); i >= 0 {
			key, value = Flags()[i].Key, pair[1]
		}
		if pair[0] == "--config" {
			files = append(files, pair[1])
		} else {
			flags = append(flags, Override{Key: key, Value: value})
		}
	}
	if diff := difference(want, loaded(t, files, flags...)); diff != "" {
		t.Error(diff)
	}
	if info, err := os.Stat(files[1]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the credentials are not private: %v, %v", info, err)
	}
}

func TestTheReferenceHasEveryKeyAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	flags, keys, _ := strings.Cut(string(page), "\n## ")
	// A row's first cell names one key or several, and its second their default.
	documented := map[string]string{}
	keyName := regexp.MustCompile("`([a-z][a-z0-9_.]*)`")
	for _, row := range regexp.MustCompile(`(?m)^\| ([^|]*) \| ([^|]*) \|`).FindAllStringSubmatch(keys, -1) {
		for _, name := range keyName.FindAllStringSubmatch(row[1], -1) {
			documented[name[1]] = row[2]
		}
	}
	// A default that is written as one plain value must be the real one.
	plainValue := regexp.MustCompile("^(`[^`]+`|[-0-9.]+|true|false)$")
	for _, k := range Defaults().root().all() {
		if k.children() != nil {
			continue
		}
		stated, ok := documented[k.name]
		if !ok {
			t.Errorf("%s is not documented", k.name)
		}
		delete(documented, k.name)
		if settings := Defaults(); plainValue.MatchString(stated) {
			if err := settings.override(Override{Key: k.name, Value: strings.Trim(stated, "`")}); err != nil || difference(Defaults(), settings) != "" {
				t.Errorf("the default of %s is %v, not %s (%v)", k.name, k.value, stated, err)
			}
		}
	}
	for name := range documented {
		t.Errorf("%s is documented, but is no key", name)
	}
	for _, flag := range Flags() {
		if !strings.Contains(flags, "| `--"+flag.Name+"` | `"+flag.Key+"` |") {
			t.Errorf("--%s is not documented", flag.Name)
		}
	}
}

func FuzzSettingsFile(f *testing.F) {
	f.Add("entity: a\nmount: 0.6, 20\nmask: [{left: 0, right: 1, bottom: 1}]\nnats: &a {url: x}\nhttp: *a")
	f.Fuzz(func(t *testing.T, text string) {
		settings := Defaults()
		if err := settings.readFile(saved(t, filepath.Join(t.TempDir(), "s.yaml"), text)); err != nil && err.Error() == "" {
			t.Error("an error without a cause")
		}
	})
}

// all returns every key below k, each section before its contents.
func (k key) all() []key {
	var keys []key
	for _, child := range k.children() {
		keys = append(append(keys, child), child.all()...)
	}
	return keys
}
