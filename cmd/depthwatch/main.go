// Command depthwatch turns a robot's depth frames into sentences, remembers what matters, and tells
// its agent after a compaction what it knew, what the camera says now, and where the two differ.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Exit codes. None is 2, which an agent host takes as a hook's order to drop the prompt.
const (
	exitFailure = 1  // the command could not do its work
	exitFinding = 3  // it did, and found something wrong
	exitUsage   = 64 // bad flags or arguments, as in sysexits.h
)

// A finding is an error that ends the program with exitFinding.
type finding struct{ error }

// A usageError is an error that ends the program with exitUsage.
type usageError struct{ error }

func main() {
	root := rootCommand()
	root.SetArgs(shieldPlaces(os.Args[1:]))
	command, err := root.ExecuteC()
	if err == nil {
		return
	}
	code := exitFailure
	switch {
	case errors.As(err, new(finding)):
		code = exitFinding
	case !command.HasParent() && slices.Contains(os.Args, "hook"):
		code = 0 // an unknown flag before it took the word for its value
	case errors.As(err, new(usageError)), command.CalledAs() == "":
		code = exitUsage
		err = fmt.Errorf("%s (see `%s --help`)", strings.Join(strings.Fields(err.Error()), " "), command.CommandPath())
	}
	fmt.Fprintln(os.Stderr, "depthwatch:", err)
	os.Exit(code)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "depthwatch",
		Short: "A depth camera's view and a lasting memory for a robot's LLM agent",
		Example: `  depthwatch demo
  depthwatch summarize tour.bag
  depthwatch run realsense
  depthwatch install claude`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	flags := addSettingsFlags(root)
	if len(os.Args) > 1 && os.Args[1] == "hook" { // which runs at every event, and has no use for the others
		addGroup(root, "Agent hosts", hookCommand(flags))
		return root
	}

	addGroup(root, "Seeing",
		demoCommand(),
		runCommand(flags),
		summarizeCommand(flags),
		publishCommand(flags),
		benchCommand(flags),
	)
	addGroup(root, "Questions",
		lookCommand(flags),
		wayCommand(flags),
		changesCommand(flags),
		mapCommand(flags),
	)
	addGroup(root, "State and memory",
		statusCommand(flags),
		checkCommand(flags),
		eventsCommand(flags),
		reportCommand(flags),
		snapshotCommand(flags),
		pinCommand(flags),
		unpinCommand(flags),
	)
	addGroup(root, "Agent hosts",
		installCommand(flags),
		uninstallCommand(),
		hookCommand(flags),
		openClawHookCommand(flags),
		mcpCommand(flags),
	)
	addGroup(root, "Set-up",
		doctorCommand(flags),
		versionCommand(),
	)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		markUsageErrors(command)
		root.AddCommand(command)
	}
}

// markUsageErrors makes a wrong number of arguments a usageError, in a command and those below it.
func markUsageErrors(command *cobra.Command) {
	if check := command.Args; check != nil {
		command.Args = func(command *cobra.Command, args []string) error {
			if err := check(command, args); err != nil {
				return usageError{err}
			}
			return nil
		}
	}
	for _, child := range command.Commands() {
		markUsageErrors(child)
	}
}
