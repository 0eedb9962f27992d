// Command hooktime times each hook event as a whole process, beside `env -i node empty.js`.
//
//	go build -o depthwatch ./cmd/depthwatch && go run ./bench/hooktime ./depthwatch
//
// It starts a sidecar on the simulator in a temporary state folder, and takes turns between Node and
// the events, so that a noisy machine weighs on both alike. Given several binaries, it takes turns
// between those too.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

const nodeRow = "env -i node empty.js"

func main() {
	rounds := flag.Int("rounds", 30, "how many times each event is timed")
	megabytes := flag.Int("size", 50, "the large transcript's size in MB")
	earlier := flag.Int("conversations", 0, "how many conversations, never ended, the project has had")
	redis := flag.String("redis", "", "run the hooks as on a laptop that shares only the Redis at this `URL` with the sidecar")
	flag.Parse()
	if flag.NArg() < 1 || *rounds < 1 {
		fmt.Fprintln(os.Stderr, "usage: hooktime [-rounds N] [-size MB] [-conversations N] [-redis URL] DEPTHWATCH...")
		os.Exit(1)
	}
	if err := run(flag.Args(), *rounds, *megabytes, *earlier, *redis); err != nil {
		fmt.Fprintln(os.Stderr, "hooktime:", err)
		os.Exit(1)
	}
}

// A bench is a scratch home for one binary, and the timings taken in it.
type bench struct {
	binary, dir string
	settings    []string // as variables
	names       []string
	times       map[string][]time.Duration
	cpu         map[string][]time.Duration
	resident    map[string]int64 // the most, in bytes
	err         error
}

func run(binaries []string, rounds, megabytes, earlier int, redis string) error {
	node, err := exec.LookPath("node")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "hooktime")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	small, large, chat := filepath.Join(dir, "small.jsonl"), filepath.Join(dir, "large.jsonl"), filepath.Join(dir, "chat.jsonl")
	empty := filepath.Join(dir, "empty.js")
	if err := errors.Join(writeChat(chat, megabytes*1_000_000), writeTranscript(small, 100_000), writeTranscript(large, megabytes*1_000_000), os.WriteFile(empty, nil, 0o600)); err != nil {
		return err
	}
	var benches []*bench
	for i, binary := range binaries {
		b := &bench{
			binary: filepath.Join(dir, fmt.Sprint(i), filepath.Base(binary)), dir: filepath.Join(dir, fmt.Sprint(i)),
			times: map[string][]time.Duration{}, cpu: map[string][]time.Duration{}, resident: map[string]int64{},
		}
		if redis != "" {
			b.settings = []string{"DEPTHWATCH_REDIS=" + redis, fmt.Sprintf("DEPTHWATCH_ENTITY=%s-%d", filepath.Base(dir), i)}
		}
		if err := b.install(binary); err != nil {
			return err
		}
		stop, err := b.startSidecar()
		if err != nil {
			return err
		}
		defer stop()
		b.fill(earlier)
		benches = append(benches, b)
	}
	inTurns := func(do func(b *bench, round int)) {
		for round := range rounds {
			for _, b := range benches {
				command := exec.Command(node, empty)
				command.Env = []string{}
				b.time(nodeRow, command)
				do(b, round)
			}
		}
	}
	inTurns(func(b *bench, round int) {
		b.events("", fmt.Sprint("small", round), small, round)
		b.hook(fmt.Sprintf("first read of %d MB", megabytes), fmt.Sprint("large", round), large, "Stop", "")
		b.events(fmt.Sprintf(", %d MB seen", megabytes), fmt.Sprint("large", round), large, round)
	})
	inTurns(func(b *bench, round int) { // each in a project of its own, which has none of its rules yet
		b.hookIn(filepath.Join(b.dir, fmt.Sprint("chat", round)), fmt.Sprintf("first read of %d MB of chat", megabytes), fmt.Sprint("chat", round), chat, "Stop", "")
	})
	for _, b := range benches {
		if err := cmp.Or(b.err, b.print()); err != nil {
			return err
		}
	}
	return nil
}

// fill gives the project conversations that never end, each with a snapshot and every tenth with a rule.
func (b *bench) fill(conversations int) {
	for i := range conversations {
		prompt := fmt.Sprintf("Show the group round wing %d.", i)
		if i%10 == 0 {
			prompt += fmt.Sprintf(" Never enter the store of wing %d.", i)
		}
		b.hook("", fmt.Sprint("earlier", i), "", "UserPromptSubmit", fmt.Sprintf(`,"prompt":%q`, prompt))
		b.hook("", fmt.Sprint("earlier", i), "", "PreCompact", "")
	}
}

// events goes through a conversation's life. Each starts where the last one ended, so it has work to resume.
func (b *bench) events(suffix, session, transcript string, round int) {
	for _, event := range [][3]string{
		{"SessionStart", "startup", `"source":"startup"`},
		{"UserPromptSubmit", "with a rule", fmt.Sprintf(`"prompt":"Plan the next stops. Never enter room %d."`, round%5)},
		{"UserPromptSubmit", "", `"prompt":"Go on to the next stop."`},
		{"PostToolUse", "", `"tool_name":"Bash","tool_input":{"command":"true"},"tool_response":{"stdout":""}`},
		{"Stop", "", fmt.Sprintf(`"last_assistant_message":%q`, plan)},
		{"PreCompact", "", `"trigger":"auto"`},
		{"SessionStart", "compact", `"source":"compact"`},
		{"PostCompact", "", `"trigger":"auto"`},
		{"SessionEnd", "", `"reason":"other"`},
	} {
		b.hook(strings.TrimSpace(event[0]+" "+event[1])+suffix, session, transcript, event[0], ","+event[2])
	}
}

func (b *bench) command(args ...string) *exec.Cmd {
	command := exec.Command(b.binary, args...)
	command.Env = append([]string{"HOME=" + b.dir, "DEPTHWATCH_STATE_DIR=" + filepath.Join(b.dir, "state")}, b.settings...)
	return command
}

func (b *bench) hook(row, session, transcript, event, fields string) {
	b.hookIn(b.dir, row, session, transcript, event, fields)
}

func (b *bench) hookIn(project, row, session, transcript, event, fields string) {
	command := b.command("hook")
	command.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q%s}`,
		session, transcript, project, event, fields))
	b.time(row, command)
}

// time runs a command, and notes its time in a row, if one is named.
func (b *bench) time(row string, command *exec.Cmd) {
	var problems bytes.Buffer
	command.Stderr = &problems
	start := time.Now()
	err := command.Run()
	took := time.Since(start)
	if err != nil || problems.Len() > 0 && !strings.Contains(problems.String(), "still unread") {
		b.err = errors.Join(err, fmt.Errorf("%s failed: %s", row, &problems))
		return
	}
	if row == "" {
		return
	} else if b.times[row] == nil {
		b.names = append(b.names, row)
	}
	b.times[row] = append(b.times[row], took)
	b.cpu[row] = append(b.cpu[row], command.ProcessState.UserTime()+command.ProcessState.SystemTime())
	resident := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		resident <<= 10
	}
	b.resident[row] = max(b.resident[row], resident)
}

// install copies a binary into the scratch home. How a file was written decides the size of its pages in
// the kernel's cache, and one that a linker wrote starts a tenth slower than its copy.
func (b *bench) install(binary string) error {
	source, err := os.Open(binary)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.Mkdir(b.dir, 0o700); err != nil {
		return err
	}
	installed, err := os.OpenFile(b.binary, os.O_WRONLY|os.O_CREATE, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(installed, source)
	return errors.Join(err, installed.Sync(), installed.Close())
}

func (b *bench) startSidecar() (stop func(), err error) {
	sidecar := b.command("run", "sim", "--http", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0")
	if b.settings != nil {
		sidecar.Args = append(sidecar.Args, "--state-dir", filepath.Join(b.dir, "robot"))
	}
	if err := sidecar.Start(); err != nil {
		return nil, err
	}
	stop = func() { _ = errors.Join(sidecar.Process.Signal(syscall.SIGTERM), sidecar.Wait()) }
	for range 200 {
		if status, _ := b.command("status", "--json").Output(); bytes.Contains(status, []byte(`"fresh"`)) {
			return stop, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	stop()
	return nil, errors.New("the sidecar gave no fresh frame")
}

func (b *bench) print() error {
	// Each figure is in milliseconds, and then as a share of Node's.
	figure := func(times map[string][]time.Duration, row string, quantile float64) string {
		at := func(row string) float64 {
			return slices.Sorted(slices.Values(times[row]))[int(quantile*float64(len(times[row])))].Seconds() * 1000
		}
		return fmt.Sprintf("%.1f\t%.2f", at(row), at(row)/at(nodeRow))
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, filepath.Base(b.binary)+"\tmin ms\tof Node\tmedian ms\tof Node\tCPU ms\tof Node\tresident MB")
	for _, row := range b.names {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\n", row, figure(b.times, row, 0), figure(b.times, row, 0.5), figure(b.cpu, row, 0.5), b.resident[row]/1e6)
	}
	return table.Flush()
}
