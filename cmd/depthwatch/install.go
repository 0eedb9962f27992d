package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/hooks/install"
	"github.com/depthwatch/depthwatch/hooks/openclaw"
	"github.com/depthwatch/depthwatch/snapshot"
)

func installCommand(flags *settingsFlags) *cobra.Command {
	return hostCommand(&cobra.Command{
		Use:   "install claude|openclaw",
		Short: "Register the hooks and the MCP server with an agent host",
		Long: `Register the hooks and the MCP server with Claude Code or OpenClaw, with this binary's path and
the settings in force. All else in the host's files stays as it is. Run it again after moving
the binary, or to change a setting that a flag or a variable gave.`,
		Example: `  depthwatch install claude
  depthwatch install claude --local
  depthwatch install claude --user --entity guide --redis redis://robot.local
  depthwatch install openclaw --project ~/.openclaw/workspace`,
	}, func(command *cobra.Command, target install.Target) error {
		settings, err := flags.load()
		if err != nil {
			return err
		}
		setup := install.Setup{Events: claude.Events(), Deadline: settings.Hooks.Deadline}
		if setup.Command.Binary, err = install.Executable(); err != nil {
			return err
		}
		if setup.Command.Settings, err = settings.Arguments(); err != nil {
			return err
		}
		result, err := install.Install(target, setup)
		if err == nil {
			tellChanges(command, result, "it was installed already")
			remark(command, "%s; `depthwatch doctor` tests the hooks", target.Host.NextStep())
		}
		return err
	})
}

func uninstallCommand() *cobra.Command {
	return hostCommand(&cobra.Command{
		Use:   "uninstall claude|openclaw",
		Short: "Undo install",
		Long:  "Take out of the host's files what install put in. What depthwatch has remembered stays.",
		Example: `  depthwatch uninstall claude
  depthwatch uninstall openclaw --user`,
	}, func(command *cobra.Command, target install.Target) error {
		result, err := install.Uninstall(target)
		if err == nil {
			tellChanges(command, result, "it was not installed there: see --project, --local and --user")
		}
		return err
	})
}

// hostCommand gives a command its HOST argument and the flags that say where.
func hostCommand(command *cobra.Command, action func(*cobra.Command, install.Target) error) *cobra.Command {
	project := command.Flags().String("project", ".", "for the project or OpenClaw workspace in `DIR`")
	user := command.Flags().Bool("user", false, "for all of this user's projects")
	local := command.Flags().Bool("local", false, "for you alone in a Claude Code project, in .claude/settings.local.json")
	command.ValidArgs = []string{string(install.Claude), string(install.OpenClaw)}
	command.Args = func(command *cobra.Command, args []string) error {
		switch {
		case len(args) != 1 || cobra.OnlyValidArgs(command, args) != nil:
			return errors.New("name one host: claude or openclaw")
		case *project == "" || *user && command.Flags().Changed("project"):
			return errors.New("give either --project DIR or --user")
		case *local && (*user || args[0] != string(install.Claude)):
			return errors.New("--local is for one project of claude's")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if *user {
			*project = ""
		}
		return action(command, install.Target{Host: install.Host(args[0]), Project: *project, Local: *local})
	}
	return command
}

func tellChanges(command *cobra.Command, result install.Result, none string) {
	for _, path := range result.Written {
		fmt.Fprintln(command.OutOrStdout(), "wrote", path)
	}
	for _, path := range result.Removed {
		fmt.Fprintln(command.OutOrStdout(), "removed", path)
	}
	if len(result.Written)+len(result.Removed) == 0 {
		remark(command, "%s", none)
	}
	for _, note := range result.Notes {
		remark(command, "%s", note)
	}
}

// openClawHookCommand is to OpenClaw's plugin what `hook` is to Claude Code.
func openClawHookCommand(flags *settingsFlags) *cobra.Command {
	return &cobra.Command{
		Use:     openclaw.Subcommand,
		Short:   "Answer one event of the OpenClaw plugin",
		Example: "  depthwatch " + openclaw.Subcommand + " < event.json",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: flags.run(func(command *cobra.Command, settings *configs.Settings, _ []string) error {
			settings.Store.OneShot = true
			return useStore(command, settings, func(store *snapshot.Store) error {
				return openclaw.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), store, settings.Hooks)
			})
		}),
	}
}
