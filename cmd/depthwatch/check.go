package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

func checkCommand(flags *settingsFlags) *cobra.Command {
	var key conversation.Key
	var strict bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Show the recovery block as it would be now",
		Long: "Show the recovery block as it would be now: the last snapshot against the live state, with the pins and\n" +
			"the memory of the conversation that was last active. Nothing is changed.",
		Example: `  depthwatch check
  depthwatch check --json | jq .changed`,
		Args: cobra.NoArgs,
		RunE: flags.run(func(command *cobra.Command, settings *configs.Settings, _ []string) error {
			settings.Store.OneShot, settings.Store.Patient = true, true
			return useStore(command, settings, func(store *snapshot.Store) error {
				checked, err := recall.New(store).Check(command.Context(), key)
				if err != nil {
					return err
				}
				if err := output(command, checked, printBlock); err != nil || !strict || len(checked.Changed) == 0 {
					return err
				}
				return finding{fmt.Errorf("changed since the snapshot: %s", strings.Join(checked.Changed, ", "))}
			})
		}),
	}
	command.Flags().StringVar(&key.Conversation, "conversation", "", "show the block of the conversation with this `ID`")
	command.Flags().StringVar(&key.Agent, "agent", "", "with --conversation: of its sub-agent with this `ID`")
	command.Flags().BoolVar(&strict, "fail-on-change", false, "exit with status 3 if an item has changed")
	return withJSON(command)
}

func printBlock(w io.Writer, b *block.Block) error {
	_, err := fmt.Fprintln(w, b.Text)
	return err
}
