package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// asking makes a cobra RunE out of a question.
func (s *settingsFlags) asking(question func(*cobra.Command, ask.Client, []string) error) func(*cobra.Command, []string) error {
	return s.withStore(func(command *cobra.Command, store *snapshot.Store, args []string) error {
		return asUsage(question(command, ask.NewClient(store), args))
	})
}

// asUsage makes a usage error of a question that makes no sense.
func asUsage(err error) error {
	if errors.Is(err, snapshot.ErrInvalid) {
		return usageError{err}
	}
	return err
}

// outputAnswer prints a value as JSON, or else its sentences.
func outputAnswer(command *cobra.Command, value any, answer string, err error) error {
	if err != nil {
		return err
	}
	return output(command, value, func(w io.Writer, _ any) error {
		_, err := fmt.Fprintln(w, answer)
		return err
	})
}

func lookCommand(flags *settingsFlags) *cobra.Command {
	var degrees float64
	command := &cobra.Command{
		Use:   "look",
		Short: "Say what is around the robot now",
		Long:  "Say what is ahead, beside and behind, whether the robot can turn on the spot, and how many people are in view.",
		Example: `  depthwatch look
  depthwatch look --bearing -40 --json`,
		Args: cobra.NoArgs,
		RunE: flags.asking(func(command *cobra.Command, robot ask.Client, _ []string) error {
			if command.Flags().Changed("bearing") {
				bearing, err := robot.Bearing(command.Context(), degrees)
				return outputAnswer(command, bearing, bearing.Answer, err)
			}
			look, err := robot.Look(command.Context())
			return outputAnswer(command, look, look.Answer, err)
		}),
	}
	command.Flags().Float64Var(&degrees, "bearing", 0, "say how far the robot could go along `DEG`, positive to the left")
	return withJSON(command)
}

func wayCommand(flags *settingsFlags) *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "way [STOP | X,Y]",
		Short: "Say whether the robot can get somewhere, and what is in the way",
		Long: `Plan a way to a stop, by default the next, or to a place in metres. It is open if all of it was free
when it was last seen, and the answer says how long ago that was. It does not move the robot.`,
		Example: `  depthwatch way
  depthwatch way "fossil hall"
  depthwatch way 2.5,-4 --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.asking(func(command *cobra.Command, robot ask.Client, args []string) error {
			way, err := robot.Way(command.Context(), append(args, "")[0])
			return outputAnswer(command, way, way.Answer, err)
		}),
	})
}

// shieldPlaces puts a space before the place in `way -2,3`, which would be taken for flags.
func shieldPlaces(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && strings.IndexAny(arg, ".0123456789") == 1 && slices.Contains(args[:i], "way") {
			args[i] = " " + arg
		}
	}
	return args
}

func changesCommand(flags *settingsFlags) *cobra.Command {
	var since string
	command := &cobra.Command{
		Use:   "changes",
		Short: "List what has come, gone or moved",
		Long: `List the lasting changes that were found in the last while. What came and went again is none, and nor
is what was seen for the first time. A thing that was moved has cleared in one place and appeared in another.`,
		Example: `  depthwatch changes
  depthwatch changes --since 7d --json`,
		Args: cobra.NoArgs,
		RunE: flags.asking(func(command *cobra.Command, robot ask.Client, _ []string) error {
			if !wantsJSON(command) {
				history, err := robot.History(command.Context(), ask.Past{About: ask.OfChanges, Since: since, All: true})
				return outputAnswer(command, nil, history.Answer, err)
			}
			span, err := ask.ParseSince(since, ask.Lately)
			if err != nil {
				return err
			}
			changes, err := robot.Changes(command.Context(), span)
			return outputAnswer(command, changes, "", err)
		}),
	}
	command.Flags().StringVar(&since, "since", "1h", "how far back to look: a `TIME` such as 30m or 7d")
	return withJSON(command)
}

func mapCommand(flags *settingsFlags) *cobra.Command {
	var picture, folder string
	command := &cobra.Command{
		Use:   "map",
		Short: "Draw, export or forget the places that the robot has seen",
		Long:  "Describe the places that the robot has seen on the storey that it is on, draw them, or export them for Nav2.",
		Example: `  depthwatch map --png places.png
  depthwatch map --export maps/ground-floor
  depthwatch map forget`,
		Args: cobra.NoArgs,
		RunE: flags.asking(func(command *cobra.Command, robot ask.Client, _ []string) error {
			if picture != "" {
				if err := drawPlaces(command, robot, picture); err != nil || folder == "" {
					return err
				}
			}
			raster, err := robot.Raster(command.Context(), 0)
			if err != nil {
				return err
			} else if folder != "" {
				return exportPlaces(raster, folder)
			}
			return output(command, raster, show.Places)
		}),
	}
	command.Flags().StringVar(&picture, "png", "", "draw them into `FILE`")
	command.Flags().StringVar(&folder, "export", "", "write map.pgm and map.yaml, as Nav2 loads them, into `DIR`")
	command.AddCommand(&cobra.Command{
		Use:     "forget",
		Short:   "Forget all places and their changes",
		Long:    "Forget the places of every map, and their changes: in the sidecar, on disk and in Redis. Events are kept.",
		Example: "  depthwatch map forget",
		Args:    cobra.NoArgs,
		RunE: flags.asking(func(command *cobra.Command, robot ask.Client, _ []string) error {
			return robot.Forget(command.Context())
		}),
	})
	return withJSON(command)
}

func drawPlaces(command *cobra.Command, robot ask.Client, path string) error {
	raster, err := robot.Raster(command.Context(), places.PictureSide)
	if err != nil {
		return err
	}
	var picture bytes.Buffer
	if err := raster.WritePNG(&picture); err != nil {
		return err
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}

func exportPlaces(raster *places.Raster, folder string) error {
	const image = "map.pgm"
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	pgm, err := os.Create(filepath.Join(folder, image))
	if err != nil {
		return err
	}
	return errors.Join(raster.WritePGM(pgm), pgm.Close(), os.WriteFile(filepath.Join(folder, "map.yaml"), raster.Nav2YAML(image), 0o666))
}
