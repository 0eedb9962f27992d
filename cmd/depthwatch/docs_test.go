package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/configs"
)

const repository = "../.."

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(repository + "/docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, repository+"/README.md", repository+"/CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = string(text)
	}
	return pages
}

// matches returns the first group of each match.
func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// anchors returns those that GitHub gives a page's headings.
func anchors(page string) (names []string) {
	for _, heading := range matches(`(?m)^#+ (.*)$`, page) {
		plain := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, link := range matches(`\]\(([^):]+)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: the link to %s is broken", path, link)
			}
		}
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages[repository+"/README.md"], name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

func TestTheManualsCommandsParse(t *testing.T) {
	for path, text := range manual(t) {
		typed := slices.Concat(
			matches("(?s)```(?:sh|console)\n(.*?)```", text),
			matches("(?m)^    (depthwatch .*)$", text),
			matches("`(depthwatch [^`]*)`", text),
		)
		for _, args := range commandLines(strings.Join(typed, "\n")) {
			checkParses(t, path, args)
		}
	}
}

func TestTheManualsSettingsLoad(t *testing.T) {
	pages := manual(t)
	for _, name := range []string{"first-robot.md", "settings.md"} {
		for _, text := range matches("(?s)```yaml\n(.*?)```", pages[filepath.Join(repository, "docs", name)]) {
			file := filepath.Join(t.TempDir(), "config.yaml")
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := configs.Load([]string{file}, []configs.Override{{Key: "state_dir", Value: t.TempDir()}}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
