package conversation_test

import (
	"encoding/json"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

func TestAStoredFindingKeepsWhetherItIsAHazard(t *testing.T) {
	for stored, want := range map[string]bool{
		`{"text":"a","importance":0.9}`:                true,
		`{"text":"a","importance":0.8}`:                false,
		`{"text":"a","importance":0.9,"note":"n"}`:     false,
		`{"text":"a","importance":0.9,"hazard":false}`: false,
		`{"text":"a","importance":0.1,"hazard":true}`:  true,
	} {
		var got, again conversation.Finding
		if err := json.Unmarshal([]byte(stored), &got); err != nil {
			t.Fatal(err)
		}
		encoded, err := json.Marshal(got)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(encoded, &again); err != nil || got.Hazard != want || got.Text != "a" || again != got {
			t.Errorf("%s is read as %+v, and then as %+v (%v)", stored, got, again, err)
		}
	}
}
