package packaging

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func unit(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("depthwatch.service")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSystemdAcceptsTheUnitAndFindsItHardened(t *testing.T) {
	analyze := testenv.Program(t, "systemd-analyze")
	path := filepath.Join(t.TempDir(), "depthwatch.service")
	write(t, path, strings.Replace(unit(t), "/usr/bin/depthwatch", analyze, 1)) // any program that exists
	if complaints := run(t, analyze, "verify", path); strings.Contains(complaints, "depthwatch") {
		t.Error(complaints)
	}
	run(t, analyze, "security", "--offline=true", "--threshold=20", path) // of 100
}

// The unit's command line runs with the sample settings, and another user finds its socket.
func TestAPersonReachesTheService(t *testing.T) {
	service, person := testenv.NewUser(t), testenv.NewUser(t)
	runtime, err := os.MkdirTemp("", "run") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(runtime) })
	sockets := filepath.Join(runtime, "depthwatch")
	if err := errors.Join(os.Mkdir(sockets, 0), os.Chmod(sockets, 0o750)); err != nil { // as RuntimeDirectoryMode has it
		t.Fatal(err)
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	command := regexp.MustCompile(`ExecStart=/usr/bin/depthwatch run (.*)`).FindStringSubmatch(unit(t))[1]
	args := strings.Fields(command)
	for i, arg := range args {
		args[i] = strings.NewReplacer("/etc/depthwatch", here, "%S", service.Home, "%t", runtime).Replace(arg)
	}
	service.Sidecar(append(args, "sim")...)

	socket, err := os.Stat(filepath.Join(sockets, "robot.sock"))
	if err != nil || socket.Mode().Perm() != 0o660 {
		t.Fatalf("the socket is %v (%v), want mode 0660", socket, err)
	}
	person.Env = append(person.Env, "DEPTHWATCH_STATE_DIR=", "DEPTHWATCH_SERVICE_DIR="+sockets)
	testenv.Eventually(t, "the person sees the service's frames", func() bool {
		return strings.Contains(person.Try("", "status").Stdout, "simulator")
	})
}

func TestDebianPackage(t *testing.T) {
	dpkg := testenv.Program(t, "dpkg-deb")
	folder := t.TempDir()
	for name := range strings.FieldsSeq(`depthwatch README.md CHANGELOG.md LICENSE NOTICES docs/deployment.md examples/robot.yaml
		completions/depthwatch.bash completions/depthwatch.zsh completions/depthwatch.fish`) {
		write(t, filepath.Join(folder, name), name)
	}
	deb := filepath.Join(t.TempDir(), "depthwatch.deb")
	run(t, "./deb", folder, "1.2.0-rc1", "arm64", deb)
	description := run(t, dpkg, "--info", deb, "control", "conffiles") + run(t, dpkg, "--contents", deb)
	for _, want := range []string{
		`Version: 1\.2\.0~rc1\nArchitecture: arm64`, `(?m)^/etc/depthwatch/depthwatch\.yaml$`,
		`-rwxr-xr-x root/root .* \./usr/bin/depthwatch\n`, `-rw-r--r-- root/root .* \./lib/systemd/system/depthwatch\.service\n`,
		`\./usr/share/doc/depthwatch/docs/deployment\.md`, `drwxr-xr-x root/root .* \./\n`,
	} {
		if !regexp.MustCompile(want).MatchString(description) {
			t.Errorf("nothing matches %q in:\n%s", want, description)
		}
	}
}
