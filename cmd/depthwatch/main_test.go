package main

import (
	"bufio"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// saveWall writes a 16-bit PNG of a wall 2 m away, and returns its path.
func saveWall(t *testing.T, dir, name string) string {
	t.Helper()
	wall := image.NewGray16(image.Rect(0, 0, 64, 48))
	for i := 0; i < len(wall.Pix); i += 2 {
		wall.Pix[i], wall.Pix[i+1] = 2000>>8, 2000&0xff
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := png.Encode(file, wall); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

const wallIntrinsics = "--intrinsics=50,50,32,24"

func TestAFailureIsOneLineWithAMeaningfulCode(t *testing.T) {
	user := testenv.NewUser(t)
	wall := saveWall(t, user.Home, "wall.png")
	whole, err := os.ReadFile(wall)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{"cut.png": whole[:len(whole)/2], "letter.bag": []byte("Dear robot,\n")} {
		if err := os.WriteFile(filepath.Join(user.Home, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"sumarize", exitUsage, "unknown command"},
		{"--frobnicate hook", 0, "unknown flag"},
		{"summarize", exitUsage, "depthwatch summarize --help"},
		{"summarize --frobnicate x", exitUsage, "unknown flag"},
		{"run", exitUsage, "name a source"},
		{"run nats://127.0.0.1:1", exitFailure, "--nats URL"},
		{"run ftp://127.0.0.1:1", exitFailure, "unknown kind of source"},
		{"summarize missing.bag", exitFailure, "missing.bag"},
		{"summarize letter.bag", exitFailure, "letter.bag"},
		{"summarize cut.png " + wallIntrinsics, exitFailure, "cut.png"},
		{"summarize wall.png", exitFailure, "--intrinsics"},
		{"summarize wall.png --intrinsics 525,525,320,240", exitFailure, "--intrinsics"},
		{"summarize wall.png --depth-unit 1 " + wallIntrinsics, exitFailure, "--depth-unit"},
		{"summarize wall.png --mount high", exitFailure, "--mount"},
	} {
		got := user.Try("", strings.Fields(c.args)...)
		if got.Code != c.code || got.Stdout != "" || !strings.Contains(got.Stderr, c.says) || strings.Count(got.Stderr, "\n") != 1 {
			t.Errorf("depthwatch %s: got %+v, want code %d and one line with %q", c.args, got, c.code, c.says)
		}
	}
}

func TestAClosedPipeIsQuiet(t *testing.T) {
	user := testenv.NewUser(t)
	const moreThanAPipeHolds = 600
	for i := range moreThanAPipeHolds {
		saveWall(t, user.Home, strconv.Itoa(i)+".png")
	}
	var stderr strings.Builder
	command := user.Command("summarize", ".", "--json", wallIntrinsics)
	command.Stderr = &stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	first, err := bufio.NewReader(stdout).ReadString('\n')
	stdout.Close()
	if ended := command.Wait(); err != nil || ended == nil || stderr.Len() != 0 {
		t.Errorf("read %q (%v); the command ended with %v and said %q", first, err, ended, stderr.String())
	}
}

// commandLines returns the arguments of each depthwatch command in a text of shell lines.
func commandLines(text string) (commands [][]string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, " # ")
		line = strings.NewReplacer("go run ./cmd/depthwatch ", "depthwatch ", "sudo ", "").Replace(line)
		for part := range strings.SplitSeq(line, "|") {
			if words := strings.Fields(part); len(words) > 1 && words[0] == "depthwatch" {
				commands = append(commands, words[1:])
			}
		}
	}
	return commands
}

// checkParses fails the test unless args name a command and flags that exist.
func checkParses(t *testing.T, where string, args []string) {
	t.Helper()
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	command, rest, err := root.Find(args)
	if err == nil {
		command.InitDefaultHelpFlag()
		err = command.ParseFlags(rest)
	}
	if err != nil {
		t.Errorf("%s: depthwatch %s: %v", where, strings.Join(args, " "), err)
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		examples := commandLines(command.Example)
		if len(examples) == 0 && !command.Hidden && !command.HasSubCommands() {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for _, args := range examples {
			checkParses(t, command.CommandPath(), args)
		}
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check(rootCommand())
}

func TestShellCompletion(t *testing.T) {
	user := testenv.NewUser(t)
	if script := user.Run("completion", "bash"); !strings.Contains(script, "__start_depthwatch") {
		t.Errorf("the script is %.100q", script)
	}
	if offered := user.Run("__complete", "run", "--camera", ""); !strings.Contains(offered, "d435\n") {
		t.Errorf("--camera offers %q", offered)
	}
}
