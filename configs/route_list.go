package configs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseStopList reads a route in YAML or JSON: a list of stops, alone or under a key.
func parseStopList(text []byte) ([]stopEntry, error) {
	root, err := parseRouteDocument(text)
	if err != nil {
		return nil, err
	}
	list := findStopList(root, 0)
	if list == nil {
		return nil, errors.New("it has no list of stops: write one under `stops:`, or name the file .csv if it is a table")
	}
	entries := make([]stopEntry, len(list.Content))
	for i, item := range list.Content {
		entries[i].where = fmt.Sprintf("stop %d", i+1)
		if item = resolveAlias(item); item.Kind == yaml.ScalarNode {
			entries[i].values[stopName] = scalarText(item)
		} else if hasDecimalComma(item, 0) {
			return nil, fmt.Errorf("%s: a comma inside { } or [ ] ends a number: write x and y with a decimal point", entries[i].where)
		} else if err := entries[i].fill(item, true); err != nil {
			return nil, fmt.Errorf("%s: %w", entries[i].where, err)
		}
	}
	return entries, nil
}

// parseRouteDocument returns the top node of the one document in a text.
func parseRouteDocument(text []byte) (*yaml.Node, error) {
	root := new(yaml.Node)
	if json.Valid(text) { // YAML reads nearly all JSON, but not its surrogate pairs
		var document any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&document); err != nil {
			return nil, err
		}
		return root, root.Encode(document)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(root); errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.SequenceNode}, nil
	} else if err != nil {
		return nil, err
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the first document: put all stops in one list")
	}
	return root.Content[0], nil
}

// findStopList returns the node if it is a list, or else the list under one of the usual keys.
func findStopList(node *yaml.Node, nesting int) *yaml.Node {
	const maxNesting = 2 // route: {stops: [...]}
	if node = resolveAlias(node); node.Kind == yaml.SequenceNode {
		return node
	}
	if node.Kind != yaml.MappingNode || nesting == maxNesting {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch strings.ToLower(strings.TrimSpace(pair[0].Value)) {
		case "stops", "waypoints", "route", "tour":
			if list := findStopList(pair[1], nesting+1); list != nil {
				return list
			}
		}
	}
	return nil
}

// hasDecimalComma reports whether YAML has cut a number of a stop in two. The second half then
// follows the first with no space, as a key or in a list whose other items have one.
func hasDecimalComma(node *yaml.Node, nesting int) bool {
	const maxNesting = 3 // pose: {position: [...]}
	if nesting == maxNesting {
		return false
	}
	var joined, spaced bool
	for i, item := range node.Content {
		if hasDecimalComma(resolveAlias(item), nesting+1) {
			return true
		}
		if i == 0 || !isDigits(strings.TrimPrefix(node.Content[i-1].Value, "-")) {
			continue
		}
		before := node.Content[i-1]
		if item.Line == before.Line && item.Column == before.Column+len(before.Value)+1 && isDigits(strings.TrimSpace(strings.TrimSuffix(item.Value, "m"))) {
			joined = true
		} else {
			spaced = true
		}
	}
	return joined && (node.Kind == yaml.MappingNode || spaced)
}

// fill takes a stop's fields from a mapping. At the top, x and y may also be under position or pose.
func (e *stopEntry) fill(node *yaml.Node, top bool) error {
	var fields map[string]yaml.Node
	if err := node.Decode(&fields); err != nil {
		return errors.New("write it with each key once, as in {id: 1, name: lobby, x: 0, y: 0}")
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value := fields[key]
		field, err := fieldNamed(key)
		switch value := resolveAlias(&value); {
		case err != nil:
			return err
		case strings.EqualFold(key, "position") || top && strings.EqualFold(key, "pose"):
			if err := e.fillPlace(value, top); err != nil {
				return err
			}
		case field == otherField:
		case value.Kind != yaml.ScalarNode || e.values[field] != "":
			return fmt.Errorf("give %s one value", key)
		default:
			e.values[field] = scalarText(value)
		}
	}
	return nil
}

// fillPlace takes x and y from a mapping, or from the start of a list.
func (e *stopEntry) fillPlace(node *yaml.Node, descend bool) error {
	switch {
	case node.Kind == yaml.SequenceNode && len(node.Content) >= 2:
		e.values[stopX], e.values[stopY] = scalarText(node.Content[0]), scalarText(node.Content[1])
		return nil
	case descend:
		return e.fill(node, false)
	}
	var place struct{ X, Y string }
	if err := node.Decode(&place); err != nil {
		return errors.New("write its position as {x: 0, y: 0}")
	}
	e.values[stopX], e.values[stopY] = place.X, place.Y
	return nil
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// scalarText returns a value as it is written, so that an id of 007 or no stays that. A null is empty.
func scalarText(node *yaml.Node) string {
	if node = resolveAlias(node); node.ShortTag() == "!!null" {
		return ""
	}
	return node.Value
}
