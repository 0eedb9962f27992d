package install_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/hooks/install"
)

func Example() {
	project, err := os.MkdirTemp("", "tour")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(project)

	target := install.Target{Host: install.Claude, Project: project}
	installed, err := install.Install(target, install.Setup{
		Command:  install.Command{Binary: "/usr/bin/depthwatch", Settings: []string{"--entity", "guide"}},
		Events:   claude.Events(),
		Deadline: time.Second,
	})
	for _, path := range installed.Written {
		fmt.Println(filepath.Base(path))
	}
	fmt.Println(err)

	uninstalled, err := install.Uninstall(target)
	fmt.Println(len(uninstalled.Removed), err)
	// Output:
	// settings.json
	// .mcp.json
	// .gitignore
	// <nil>
	// 3 <nil>
}
