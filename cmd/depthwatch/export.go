package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/hooks/export"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

func snapshotExportCommand(flags *settingsFlags) *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "export [SNAPSHOT]",
		Short: "Write the memory into a project, for any agent to read",
		Long: `Write memory/critical-context.md, memory/critical-context-snapshot.json and the day's file in
memory/daily-snapshots, and append the agreed decisions to decisions.yaml.
By default they hold the project's last conversation as it is now.
` + snapshotArgument,
		Example: `  depthwatch snapshot export
  depthwatch snapshot export --project ~/tour --back 3`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run(func(command *cobra.Command, settings *configs.Settings, args []string) error {
			settings.Store.Patient = true
			return useStore(command, settings, func(store *snapshot.Store) error {
				return exportTo(folder, command, store, args)
			})
		}),
	}
	command.Flags().StringVar(&folder, "project", ".", "write into `DIR`")
	command.Flags().Uint16("back", 0, "export the snapshot `N` before the latest")
	return command
}

func exportTo(folder string, command *cobra.Command, store *snapshot.Store, args []string) error {
	ctx := command.Context()
	project, err := filepath.Abs(folder)
	if err == nil {
		project, err = filepath.EvalSymlinks(project) // as hosts give it
	}
	if err != nil {
		return err
	}
	var saved *snapshot.Snapshot
	var decisions []conversation.Decision
	if len(args) == 0 && !command.Flags().Changed("back") {
		saved, decisions, err = export.Current(ctx, store, recall.New(store), project)
	} else if saved, err = chooseSnapshot(command, store, args); err == nil {
		decisions = saved.Memory.Decisions
	}
	if err != nil {
		return err
	}
	if saved.Project != "" && saved.Project != project {
		remark(command, "this snapshot is of a conversation in %s", inert.Text(saved.Project, snapshot.MaxText))
	}
	paths, err := export.Write(ctx, store, saved, decisions, project)
	for _, path := range paths {
		fmt.Fprintln(command.OutOrStdout(), path)
	}
	return err
}
