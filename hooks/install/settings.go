package install

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/install/internal/jsonedit"
)

// A settingsFile names one of a host's JSON files.
type settingsFile struct {
	path    string
	mode    fs.FileMode // if it is new
	folders int         // see file
	json5   bool
}

// settings is such a file, parsed.
type settings struct {
	*jsonedit.Document
	file    *file
	plan    *plan
	changed bool
}

func (p *plan) read(source settingsFile) (*settings, error) {
	f, err := p.open(source.path, source.mode, source.folders)
	if err != nil {
		return nil, err
	}
	document, err := jsonedit.Parse(f.after, !source.json5)
	if err != nil {
		return nil, fmt.Errorf("%s does not parse (%w): mend it", f.path, err)
	}
	return &settings{Document: document, file: f, plan: p}, nil
}

// edit plans the changes that a function makes to a settings file.
func (p *plan) edit(source settingsFile, change func(*settings)) error {
	s, err := p.read(source)
	if err != nil {
		return err
	}
	wasEmpty := s.IsEmpty(nil)
	change(s)
	text, err := s.Bytes()
	switch {
	case err != nil:
		return fmt.Errorf("%s is not as its host expects (%w): mend it", s.file.path, err)
	case !s.changed:
		return nil
	case wasEmpty:
		p.record(s.file.path, string(s.file.before), s.file.before != nil)
	}
	s.file.after = text
	if left := withoutSpace(string(text)); left == "{}" || left == withoutSpace(p.receipt[s.file.path]) {
		p.vacate(s.file)
	}
	return nil
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// set gives a key its value.
func (s *settings) set(path jsonedit.Path, value any) {
	s.enter(path.Parent())
	s.Set(path, value)
}

// push adds a value to an array.
func (s *settings) push(path jsonedit.Path, value any) {
	s.enter(path)
	s.Append(path, value)
}

// enter records which of the values on the way to path are empty or missing.
func (s *settings) enter(path jsonedit.Path) {
	s.changed = true
	for ; len(path) > 0; path = path.Parent() {
		if raw := s.Raw(path); raw == "" || s.IsEmpty(path) {
			s.plan.record(s.receiptKey(path), raw, raw != "")
		}
	}
}

// drop removes a value, and with it the objects and arrays that were made to hold it.
func (s *settings) drop(path jsonedit.Path) {
	if s.Raw(path) == "" {
		return
	}
	s.changed = true
	s.Remove(path)
	parent := path.Parent()
	if len(parent) == 0 || !s.IsEmpty(parent) {
		return
	}
	if raw, existed := s.plan.redeem(s.receiptKey(parent)); existed {
		s.SetRaw(parent, raw)
		return
	}
	s.drop(parent)
}

// dropText removes a string from an array.
func (s *settings) dropText(array jsonedit.Path, text string) {
	if i := slices.Index(s.Texts(array), text); i >= 0 {
		s.drop(s.Children(array)[i])
	}
}

func (s *settings) receiptKey(path jsonedit.Path) string { return s.file.path + "#" + path.String() }

// command returns the depthwatch command of an entry that runs the given subcommand.
func (s *settings) command(entry jsonedit.Path, subcommand string) (Command, bool) {
	args := s.Texts(entry.To("args"))
	if len(args) == 0 || args[0] != subcommand {
		return Command{}, false
	}
	return Command{Binary: s.Text(entry.To("command")), Settings: args[1:]}, true
}

// setServer registers the MCP server, and reports whether it made a new entry. A server of that
// name which a person set up in another way, such as through ssh, stays.
func (s *settings) setServer(entry jsonedit.Path, command Command) (isNew bool) {
	isNew = s.Raw(entry) == ""
	if _, ours := s.command(entry, "mcp"); !ours && !isNew {
		s.plan.note("%s already has another MCP server named %s, which was left as it is.", s.file.path, name)
		return false
	}
	s.set(entry.To("command"), command.Binary)
	s.set(entry.To("args"), command.args("mcp"))
	return isNew
}

func (s *settings) dropServer(entry jsonedit.Path) {
	if _, ours := s.command(entry, "mcp"); ours {
		s.drop(entry)
	}
}
