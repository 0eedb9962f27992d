package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/snapshot"
)

// withStore makes a cobra RunE out of an action that needs the store, and prints the store's warnings after it.
func (s *settingsFlags) withStore(action func(*cobra.Command, *snapshot.Store, []string) error) func(*cobra.Command, []string) error {
	return s.run(func(command *cobra.Command, settings *configs.Settings, args []string) error {
		settings.Store.OneShot, settings.Store.Patient = true, true
		return useStore(command, settings, func(store *snapshot.Store) error { return action(command, store, args) })
	})
}

// useStore opens the store for an action, and prints the warnings that the action has left.
func useStore(command *cobra.Command, settings *configs.Settings, action func(*snapshot.Store) error) error {
	store, err := snapshot.Open(settings.Store)
	if err != nil {
		return err
	}
	defer store.Close()
	err = action(store)
	for _, warning := range store.Warnings() {
		remark(command, "%s", warning)
	}
	return err
}

// remark tells the user something that is not the command's data.
func remark(command *cobra.Command, format string, args ...any) {
	fmt.Fprintf(command.ErrOrStderr(), "depthwatch: "+format+"\n", args...)
}

// withJSON gives a command the flag that [output] follows.
func withJSON(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("json", false, "print JSON")
	return command
}

func wantsJSON(command *cobra.Command) bool {
	asked, _ := command.Flags().GetBool("json")
	return asked
}

// output prints a value, as JSON or for a person.
func output[T any](command *cobra.Command, value T, forPerson func(io.Writer, T) error) error {
	if wantsJSON(command) {
		return show.JSON(command.OutOrStdout(), value)
	}
	return forPerson(command.OutOrStdout(), value)
}

// outputList is [output] that tells a person why there is nothing to see.
func outputList[T any](command *cobra.Command, values []T, forPerson func(io.Writer, []T) error, none string) error {
	if len(values) == 0 && !wantsJSON(command) {
		remark(command, "%s", none)
		return nil
	}
	return output(command, append([]T{}, values...), forPerson)
}

// outputID prints a new record: all of it as JSON, or else just its id, for a script to keep.
func outputID(command *cobra.Command, record any, id string) error {
	return output(command, record, func(w io.Writer, _ any) error {
		_, err := fmt.Fprintln(w, id)
		return err
	})
}
