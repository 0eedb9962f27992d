package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/compare"
)

const snapshotArgument = "A SNAPSHOT is an id, or a number of snapshots before the latest."

func snapshotCommand(flags *settingsFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "snapshot",
		Short: "Save, list, show, compare and export snapshots",
		Example: `  depthwatch snapshot list
  depthwatch snapshot show --back 3
  depthwatch snapshot diff`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(
		snapshotSaveCommand(flags),
		snapshotListCommand(flags),
		snapshotShowCommand(flags),
		snapshotDiffCommand(flags),
		snapshotExportCommand(flags),
	)
	return command
}

func snapshotSaveCommand(flags *settingsFlags) *cobra.Command {
	var request snapshot.Snapshot
	var routine bool
	command := &cobra.Command{
		Use:   "save",
		Short: "Save the live state, and print the snapshot's id",
		Example: `  depthwatch snapshot save --note "before the east wing"
  depthwatch snapshot save --routine`,
		Args: cobra.NoArgs,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, _ []string) error {
			if routine {
				request.Kind = snapshot.Routine
			}
			if request.Conversation != "" {
				conv, err := store.Conversation(request.Key)
				if err == nil {
					request.Project = conv.Project
					request.Memory, err = recall.New(store).Memory(command.Context(), request.Key)
				}
				if err != nil {
					return fmt.Errorf("conversation %q: %w", request.Conversation, err)
				}
			}
			request.Live = client.New(store).Live(command.Context())
			saved, err := store.Save(command.Context(), request)
			if err != nil {
				return err
			}
			if saved.Live.Stale {
				remark(command, "saved without fresh depth: %s", saved.Live.Trouble())
			}
			return outputID(command, saved, saved.ID)
		}),
	}
	own := command.Flags()
	own.StringVar(&request.Note, "note", "", "keep `TEXT` with the snapshot")
	own.Float64Var(&request.Importance, "importance", 0, "from 0 to 1")
	own.StringVar(&request.Conversation, "conversation", "", "add the memory of the conversation with this `ID`")
	own.BoolVar(&routine, "routine", false, "keep it out of the window, as for a timed save")
	return withJSON(command)
}

func snapshotListCommand(flags *settingsFlags) *cobra.Command {
	return withJSON(&cobra.Command{
		Use:     "list",
		Short:   "List the snapshots that are kept, newest first",
		Example: "  depthwatch snapshot list --json",
		Args:    cobra.NoArgs,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, _ []string) error {
			if wantsJSON(command) {
				snapshots, err := store.Snapshots(command.Context())
				if err != nil {
					return err
				}
				return outputList(command, slices.Collect(snapshots), nil, "")
			}
			outlines, err := store.SnapshotOutlines(command.Context())
			if err != nil {
				return err
			}
			return outputList(command, slices.Collect(outlines), show.Snapshots, "no snapshot has been saved for "+store.Entity())
		}),
	})
}

func snapshotShowCommand(flags *settingsFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "show [SNAPSHOT]",
		Short: "Show a snapshot",
		Long:  "Show a snapshot, by default the latest.\n" + snapshotArgument,
		Example: `  depthwatch snapshot show
  depthwatch snapshot show --back 3
  depthwatch snapshot show 20270102T104107Z-5f3a9c01 --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, args []string) error {
			chosen, err := chooseSnapshot(command, store, args)
			if err != nil {
				return err
			}
			return output(command, chosen, show.Snapshot)
		}),
	}
	command.Flags().Uint16("back", 0, "show the snapshot `N` before the latest")
	return withJSON(command)
}

func snapshotDiffCommand(flags *settingsFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [SNAPSHOT [SNAPSHOT]]",
		Short: "Show what changed between two snapshots",
		Long:  "Show what changed from one snapshot to another, by default from the one before the latest to the latest.\n" + snapshotArgument,
		Example: `  depthwatch snapshot diff
  depthwatch snapshot diff --back 3
  depthwatch snapshot diff 4 2 --json`,
		Args: cobra.MaximumNArgs(2),
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, args []string) error {
			from, err := chooseSnapshot(command, store, args)
			if err != nil {
				return err
			}
			second := "latest"
			if len(args) == 2 {
				second = args[1]
			}
			to, err := findSnapshot(command.Context(), store, second)
			if err != nil {
				return err
			}
			return output(command, compare.Snapshots(from, to), show.Diff)
		}),
	}
	command.Flags().Uint16("back", 1, "compare from the snapshot `N` before the latest")
	return withJSON(command)
}

// chooseSnapshot returns the snapshot that the first argument names, or else --back.
func chooseSnapshot(command *cobra.Command, store *snapshot.Store, args []string) (*snapshot.Snapshot, error) {
	back := command.Flags().Lookup("back")
	switch {
	case len(args) == 0:
		return findSnapshot(command.Context(), store, back.Value.String())
	case back.Changed:
		return nil, usageError{errors.New("give a snapshot or --back, not both")}
	}
	return findSnapshot(command.Context(), store, args[0])
}

func findSnapshot(ctx context.Context, store *snapshot.Store, name string) (*snapshot.Snapshot, error) {
	if back, err := strconv.Atoi(name); err == nil || name == "latest" {
		return store.Back(ctx, back)
	}
	return store.Get(ctx, name)
}
