package configs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A key is one setting or one section of them, found through the yaml tags of [Settings].
type key struct {
	name  string // in full, such as "robot.width"
	value reflect.Value
}

func (s *Settings) root() key { return key{value: reflect.ValueOf(s).Elem()} }

// sensors returns k's value if it is the section whose keys the user names.
func (k key) sensors() (*Sensors, bool) { return reflect.TypeAssert[*Sensors](k.value.Addr()) }

// children returns the keys of a section, and nil for a single setting.
func (k key) children() []key {
	children := []key{}
	if sensors, ok := k.sensors(); ok {
		for name, sensor := range sensors.All() {
			children = append(children, key{k.name + "." + name, reflect.ValueOf(sensor).Elem()})
		}
		return children
	}
	if k.value.Kind() != reflect.Struct {
		return nil
	}
	for field, value := range k.value.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			children = append(children, key{k.name, value}.children()...)
		case name != "" && name != "-":
			children = append(children, key{strings.TrimPrefix(k.name+"."+name, "."), value})
		}
	}
	return children
}

// find returns the key at a dotted path below k, in any letter case and with - or a space for _.
func (k key) find(path string) (key, error) {
	for part := range strings.SplitSeq(path, ".") {
		if sensors, ok := k.sensors(); ok {
			sensor, err := sensors.named(strings.TrimSpace(part))
			if err != nil {
				return key{}, err
			}
			k = key{k.name + "." + strings.TrimSpace(part), reflect.ValueOf(sensor).Elem()}
			continue
		}
		children := k.children()
		name := underscored(strings.ToLower(strings.TrimSpace(part)))
		i := slices.IndexFunc(children, func(child key) bool { return child.lastName() == name })
		if i < 0 && isDigits(name) {
			return key{}, fmt.Errorf("%s has a stray %s: write numbers with a decimal point, not a comma", k.name, name)
		} else if i < 0 {
			return key{}, fmt.Errorf("unknown key %q: the keys here are %s", strings.TrimPrefix(k.name+"."+part, "."), k.childNames())
		}
		k = children[i]
	}
	return k, nil
}

func (k key) lastName() string { return k.name[strings.LastIndexByte(k.name, '.')+1:] }

func (k key) childNames() string {
	var names []string
	for _, child := range k.children() {
		names = append(names, child.lastName())
	}
	return strings.Join(names, ", ")
}

// variable is the name of the environment variable that sets k.
func (k key) variable() string {
	return "DEPTHWATCH_" + strings.ToUpper(underscored(k.name))
}

// underscored puts _ for the other marks that may part the words of a name.
func underscored(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || r == ' ' {
			return '_'
		}
		return r
	}, name)
}

// setText sets k from a flag or a variable. Text is taken as it is; all else is read as YAML.
func (k key) setText(text, dir string) error {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text, Style: yaml.DoubleQuotedStyle}
	if _, named := k.sensors(); named || k.value.Kind() != reflect.String && k.children() == nil {
		if k.value.Kind() == reflect.Slice && !strings.HasPrefix(text, "[") {
			text = "[" + text + "]"
		}
		if yaml.Unmarshal([]byte(text), node) != nil || len(node.Content) == 0 {
			return k.wrongValue()
		}
		node = node.Content[0]
	}
	return k.set(node, dir)
}

// set gives k the value of a YAML node. Relative paths are taken from dir.
func (k key) set(node *yaml.Node, dir string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	var err error
	switch {
	case node.ShortTag() == "!!null":
	case k.children() == nil:
		err = k.setValue(node, dir)
	case node.Kind == yaml.MappingNode:
		return k.setEach(node, dir)
	default:
		err = k.setInOrder(node, dir)
	}
	return atLine(node, err)
}

// setEach sets the keys that a mapping names.
func (k key) setEach(mapping *yaml.Node, dir string) error {
	var seen []string
	for pair := range slices.Chunk(mapping.Content, 2) {
		child, err := k.find(pair[0].Value)
		if err == nil && slices.Contains(seen, child.name) {
			err = fmt.Errorf("%s is given twice", child.name)
		}
		if err != nil {
			return atLine(pair[0], err)
		}
		seen = append(seen, child.name)
		if err := child.set(pair[1], dir); err != nil {
			return err
		}
	}
	return nil
}

// setInOrder takes a section's short form: `nats: URL` sets its first key, and a list of numbers,
// as in `mount: 0.6,20`, sets its keys in order.
func (k key) setInOrder(node *yaml.Node, dir string) error {
	children := k.children()
	if k.name == "" {
		return errors.New("expected settings as `key: value` lines")
	}
	if _, named := k.sensors(); named {
		return errors.New("sensors takes a name and its keys for each, such as rear: {source: nats}")
	}
	values := []string{node.Value}
	if node.Kind == yaml.SequenceNode {
		if node.Decode(&values) != nil {
			return k.wrongValue()
		}
	} else if children[0].value.CanFloat() {
		// The flag --mount says itself what it takes.
		if mayHaveDecimalComma(node.Value) && (node.Line > 0 || k.name != "mount") {
			return fmt.Errorf("%s has two readings, as a comma may be a decimal one: write its numbers as in [0.0, 1.0], or name each of %s", k.name, k.childNames())
		}
		values = strings.FieldsFunc(node.Value, func(r rune) bool { return r == ',' || r == ' ' })
	}
	if len(values) > len(children) || children[0].value.CanFloat() && len(values) < 2 {
		return k.wrongValue()
	}
	if children[0].value.CanFloat() {
		k.value.SetZero() // a roll that is left out is none, not an earlier layer's
	}
	for i, text := range values {
		if err := children[i].setText(text, dir); err != nil {
			return err
		}
	}
	return nil
}

// mayHaveDecimalComma reports whether a list of numbers has no decimal point, and a comma between two
// digits that is its only separator or one of two kinds.
func mayHaveDecimalComma(list string) bool {
	items := strings.Fields(list)
	return !strings.Contains(list, ".") && slices.ContainsFunc(items, func(item string) bool {
		_, fraction, _ := strings.Cut(strings.TrimSuffix(item, ","), ",")
		return isDigits(fraction)
	})
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (k key) setValue(node *yaml.Node, dir string) error {
	if node.Kind == yaml.ScalarNode && k.value.Kind() != reflect.String {
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value} // a number in quotes is still a number
	}
	// A node decodes leniently; only a decoder refuses unknown keys inside a list's items.
	text, err := yaml.Marshal(node)
	if err != nil {
		return k.wrongValue()
	}
	decoder := yaml.NewDecoder(strings.NewReader(string(text)))
	decoder.KnownFields(true)
	fresh := reflect.New(k.value.Type())
	if decoder.Decode(fresh.Interface()) != nil || k.value.CanInt() && node.ShortTag() == "!!float" {
		return k.wrongValue()
	}
	k.value.Set(fresh.Elem())
	if k.holdsPath() {
		k.value.SetString(resolve(k.value.String(), dir))
	}
	return nil
}

// wrongValue says what k takes. It leaves the value out, which may be a password in the wrong place.
func (k key) wrongValue() error {
	want := "a list such as [a, b], with the items that docs/settings.md shows"
	switch {
	case k.children() != nil:
		want = "values for " + k.childNames()
	case k.value.Type() == reflect.TypeFor[time.Duration]():
		want = "a time with its unit, such as 500ms or 10s"
	case k.value.CanFloat():
		want = "a number such as 0.5, with a decimal point and no unit"
	case k.value.CanInt(), k.value.CanUint():
		want = "a whole number"
	case k.value.Kind() == reflect.Bool:
		want = "true or false"
	case k.value.Kind() == reflect.String:
		want = "one line of text"
	case k.value.Kind() == reflect.Map:
		want = "`key: value` pairs"
	}
	return fmt.Errorf("%s takes %s", k.name, want)
}

// A lineError is a complaint about one line of a settings file.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return e.err.Error() }

func atLine(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return &lineError{node.Line, err}
}
