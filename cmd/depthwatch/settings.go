package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
)

// settingsFlags collects the flags that every command shares.
type settingsFlags struct {
	files     []string
	overrides []configs.Override
}

func addSettingsFlags(root *cobra.Command) *settingsFlags {
	s := new(settingsFlags)
	flags := root.PersistentFlags()
	flags.SortFlags = false
	flags.StringArrayVar(&s.files, "config", nil, "read settings from a YAML `FILE`; may be repeated")
	for _, flag := range configs.Flags() {
		flags.Func(flag.Name, flag.Usage, func(value string) error {
			s.overrides = append(s.overrides, configs.Override{Key: flag.Key, Value: value, From: "--" + flag.Name})
			return nil
		})
	}
	flags.Func("set", "give any setting as `KEY=VALUE`, such as robot.width=0.5; may be repeated", func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return errors.New("expected KEY=VALUE")
		}
		s.overrides = append(s.overrides, configs.Override{Key: key, Value: value, From: "--set"})
		return nil
	})
	models := cobra.FixedCompletions(strings.Split(intrinsics.Presets, ", "), cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(root.RegisterFlagCompletionFunc("camera", models))
	return s
}

// load returns the settings in force.
func (s *settingsFlags) load() (*configs.Settings, error) {
	return configs.Load(s.files, s.overrides)
}

// run makes a cobra RunE out of an action that needs the settings.
func (s *settingsFlags) run(action func(*cobra.Command, *configs.Settings, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		settings, err := s.load()
		if err != nil {
			return err
		}
		return action(command, settings, args)
	}
}
