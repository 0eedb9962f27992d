package export

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// listKey holds the decisions in a file that is not simply a list.
const listKey = "decisions"

// addDecisions returns a YAML text with the decisions that it lacks added to its list.
// Lines are only inserted, so a person's comments and layout stay.
func addDecisions(text []byte, decisions []conversation.Decision) ([]byte, error) {
	var lines []string
	added := map[string]bool{}
	for _, decision := range decisions {
		// An id counts wherever it stands, so a decision that a person commented out stays out.
		if id := decisionID(decision); !added[id] && !bytes.Contains(text, []byte(id)) {
			added[id] = true
			// Go's quoting is also YAML's.
			lines = append(lines, "- id: "+id, "  time: "+decision.Time.UTC().Format(time.RFC3339),
				fmt.Sprintf("  proposal: %q", decision.Proposal), fmt.Sprintf("  answer: %q", decision.Answer))
		}
	}
	if len(added) == 0 {
		return text, nil
	}
	longer, err := insertInList(text, lines)
	if err == nil && !onlyGrew(text, longer, len(added)) {
		err = errNoList
	}
	return longer, err
}

var errNoList = errors.New("expected a list of `- ` lines, alone or under the key `" + listKey + "`, in one YAML document")

func decisionID(decision conversation.Decision) string {
	sum := sha256.Sum256([]byte(decision.Proposal + "\x00" + decision.Answer))
	return fmt.Sprintf("d-%x", sum[:6])
}

// insertInList puts lines at the end of a YAML text's list, which it starts if there is none.
func insertInList(text []byte, items []string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	newline := userfile.Newline(text)
	lines := slices.Collect(strings.Lines(string(text)))
	key, list, next := findList(&document)

	at, indent, heading := len(lines), 2, ""
	if next != nil { // before the next key, and the comments and blank lines that lead to it
		for at = min(next.Line-1, at); at > 0 && (strings.TrimSpace(lines[at-1]) == "" || lines[at-1][0] == '#'); {
			at--
		}
	}
	switch {
	case list == nil:
		heading = listKey + ":" + newline
	case len(list.Content) > 0:
		indent = list.Column - 1
	case list.Line <= len(lines):
		lines[list.Line-1] = strings.Replace(lines[list.Line-1], "[]", "", 1)
		if key == nil {
			indent = 0
		}
	}
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += newline
	}
	margin := strings.Repeat(" ", indent)
	addition := heading + margin + strings.Join(items, newline+margin) + newline
	return []byte(strings.Join(slices.Insert(lines, at, addition), "")), nil
}

// findList returns a document's list, the key that it is under, and the key after that. Each may be nil.
func findList(document *yaml.Node) (key, list, next *yaml.Node) {
	if len(document.Content) == 0 {
		return nil, nil, nil
	}
	root := document.Content[0]
	if root.Kind == yaml.SequenceNode {
		return nil, root, nil
	}
	for i := 0; i+1 < len(root.Content); i += 2 {
		if key != nil {
			return key, list, root.Content[i]
		} else if root.Content[i].Value == listKey {
			key, list = root.Content[i], root.Content[i+1]
		}
	}
	return key, list, nil
}

// onlyGrew reports whether two YAML texts mean the same, but for n more items at the end of the list.
func onlyGrew(before, after []byte, n int) bool {
	restBefore, listBefore, okBefore := meaning(before)
	restAfter, listAfter, okAfter := meaning(after)
	return okBefore && okAfter && len(listAfter) == len(listBefore)+n && reflect.DeepEqual(restBefore, restAfter) &&
		slices.EqualFunc(listBefore, listAfter[:len(listBefore)], reflect.DeepEqual)
}

// meaning splits a YAML text of one document into its list and its other keys.
func meaning(text []byte) (rest map[string]any, list []any, ok bool) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var value any
	if err := decoder.Decode(&value); err != nil && !errors.Is(err, io.EOF) || !errors.Is(decoder.Decode(new(any)), io.EOF) {
		return nil, nil, false
	}
	rest = map[string]any{}
	if keys, isMap := value.(map[string]any); isMap {
		rest, value = keys, keys[listKey]
		delete(rest, listKey)
	}
	list, ok = value.([]any)
	return rest, list, ok || value == nil
}
