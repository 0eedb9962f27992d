package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

func pinCommand(flags *settingsFlags) *cobra.Command {
	var list, byAgent bool
	command := &cobra.Command{
		Use:   "pin TEXT",
		Short: "Keep something in every recovery block",
		Long:  "Keep something in every recovery block, for this robot and every conversation, until it is unpinned.\nThe pin's id is printed.",
		Example: `  depthwatch pin "Never enter the loading dock."
  depthwatch pin --list`,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, words []string) error {
			if list == (len(words) > 0) {
				return usageError{errors.New("give a text to pin, or --list")}
			}
			if list {
				standing, err := recall.New(store).Standing(command.Context())
				if err != nil {
					return err
				}
				return outputList(command, standing, show.Standing, "there are no pins or rules for "+store.Entity())
			}
			text := strings.TrimSpace(strings.Join(words, " "))
			pin, err := store.Pin(command.Context(), text, byAgent)
			if err != nil {
				return err
			}
			if pin.Text != text {
				remark(command, "what looks like a secret was redacted, so the pin reads: %s", inert.Text(pin.Text, snapshot.MaxText))
			}
			if byAgent && !command.Flags().Changed("agent") {
				remark(command, "this is an agent's shell, so the pin is the agent's word; for one of the user's, %s", askThePerson)
			}
			return outputID(command, pin, pin.ID)
		}),
	}
	command.Flags().BoolVar(&list, "list", false, "show the pins, the user's rules and the agent's notes, with ids and ages")
	return withJSON(withAgentFlag(command, &byAgent, "mark the pin as the agent's, not the user's"))
}

func unpinCommand(flags *settingsFlags) *cobra.Command {
	var byAgent bool
	return withAgentFlag(&cobra.Command{
		Use:     "unpin ID...",
		Short:   "Remove a pin, a rule or a note",
		Long:    "Remove a pin, one of the user's rules or a note of the agent's, on every machine. `pin --list` shows their ids.\nFrom an agent's shell, only the agent's own pins and notes can be removed.",
		Example: "  depthwatch unpin p-5f3a9c01",
		Args:    cobra.MinimumNArgs(1),
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, ids []string) error {
			standing, err := store.Standing(command.Context(), ids...)
			if err != nil {
				return err
			}
			for _, id := range ids {
				i := slices.IndexFunc(standing, func(s snapshot.Standing) bool { return s.ID == id })
				if i < 0 {
					return fmt.Errorf("no pin or rule in force has the id %.64q: `depthwatch pin --list` shows them", id)
				}
				if err := store.Unpin(command.Context(), id, byAgent || inAgentsShell()); errors.Is(err, snapshot.ErrUsersWord) {
					return fmt.Errorf("%s is %w: %s", id, snapshot.ErrUsersWord, askThePerson)
				} else if err != nil {
					return err
				}
				remark(command, "removed %s: %s", id, inert.Text(standing[i].Text, snapshot.MaxText))
			}
			return nil
		}),
	}, &byAgent, "remove only what is the agent's own")
}
