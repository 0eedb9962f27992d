// Package configs loads settings and routes into the other packages' own option types.
// The YAML files beside it are samples to copy.
package configs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/depthwatch/depthwatch/depth/textfile"
)

// Override is one setting given by a flag or a variable.
type Override struct {
	Key, Value string
	From       string // the flag or variable, for error messages
}

// Load returns the defaults, changed by the files in order, then by DEPTHWATCH_* variables, then
// by flags. With no file named, it reads $DEPTHWATCH_CONFIG or else the user's own, if there is
// one. It never looks in the working directory, which may be a stranger's checkout.
func Load(files []string, flags []Override) (*Settings, error) {
	s := Defaults()
	if len(files) == 0 {
		files = usualFiles()
	}
	for _, file := range files {
		if err := s.readFile(file); err != nil {
			return nil, err
		}
	}
	for _, override := range append(s.variables(), flags...) {
		if err := s.override(override); err != nil {
			return nil, fmt.Errorf("%s: %w", override.From, err)
		}
	}
	return s, s.Validate()
}

// UserFile returns where this user's settings are looked for, or "" for a user without a home.
func UserFile() string {
	dir, err := os.UserConfigDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "depthwatch", "config.yaml")
}

func usualFiles() []string {
	if file := os.Getenv("DEPTHWATCH_CONFIG"); file != "" {
		return []string{file}
	}
	if _, err := os.Stat(UserFile()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return []string{UserFile()}
}

func (s *Settings) readFile(file string) error {
	text, err := textfile.Read(file)
	if err != nil {
		return fmt.Errorf("settings: %w", err)
	}
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) // as pasted from a web page
	s.Files = append(s.Files, resolve(file, ""))
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w (expected `key: value` lines, indented with spaces)", file, err)
		}
		if bad, ok := errors.AsType[*lineError](s.root().set(document.Content[0], filepath.Dir(file))); ok {
			return fmt.Errorf("%s:%d: %w", file, bad.line, bad)
		}
	}
}

// variables returns the settings in the environment. Other DEPTHWATCH_* variables are passed over,
// since container platforms make up their own from a service's name.
func (s *Settings) variables() []Override {
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, "DEPTHWATCH_") })
	if len(environment) == 0 {
		return nil
	}
	return s.root().variablesIn(environment)
}

// variablesIn passes over the sections that no variable is named after, as every hook comes this way.
func (k key) variablesIn(environment []string) (overrides []Override) {
	for _, child := range k.children() {
		name := child.variable()
		if !slices.ContainsFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, name) }) {
			continue
		}
		if value := os.Getenv(name); value != "" {
			overrides = append(overrides, Override{child.name, value, name})
		}
		overrides = append(overrides, child.variablesIn(environment)...)
	}
	return overrides
}

func (s *Settings) override(o Override) error {
	k, err := s.root().find(o.Key)
	if err != nil {
		return err
	}
	if err := k.setText(o.Value, ""); err != nil {
		return err
	}
	if o.Key = k.name; k.holdsPath() {
		o.Value = k.value.String()
	}
	s.overrides = append(s.overrides, o)
	return nil
}
