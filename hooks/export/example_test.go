package export_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/depthwatch/depthwatch/hooks/export"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

func ExampleWrite() {
	project, err := os.MkdirTemp("", "tour")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(project)
	options := snapshot.DefaultOptions()
	options.StateDir = filepath.Join(project, "state")
	store, _ := snapshot.Open(options)

	agreed := []conversation.Decision{{Proposal: "Shall I take the ramp?", Answer: "Yes.", Time: time.Unix(1798886467, 0)}}
	saved, _ := store.Save(context.Background(), snapshot.Snapshot{Memory: conversation.Memory{Decisions: agreed}})
	paths, _ := export.Write(context.Background(), store, saved, agreed, project)
	decisions, _ := os.ReadFile(paths[len(paths)-1])
	fmt.Printf("%s", decisions)
	// Output:
	// decisions:
	//   - id: d-1c6bfd4af081
	//     time: 2027-01-02T10:41:07Z
	//     proposal: "Shall I take the ramp?"
	//     answer: "Yes."
}
