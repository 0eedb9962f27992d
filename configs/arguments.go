package configs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"
)

// Arguments returns the flags that give another process these settings, whatever its environment
// and working directory. Values that may hold a password go into a private file in the state
// folder, which the flags name, and never onto the command line.
func (s *Settings) Arguments() ([]string, error) {
	var arguments []string
	for _, file := range s.Files {
		arguments = append(arguments, "--config", file)
	}
	inForce := []Override{{Key: "state_dir", Value: s.Store.StateDir}}
	for _, o := range s.overrides {
		inForce = append(slices.DeleteFunc(inForce, func(earlier Override) bool { return earlier.Key == o.Key }), o)
	}
	secrets := map[string]string{}
	for _, o := range inForce {
		flag := slices.IndexFunc(Flags(), func(flag Flag) bool { return flag.Key == o.Key })
		switch {
		case mayHoldSecret(o):
			secrets[o.Key] = o.Value
		case flag >= 0:
			arguments = append(arguments, "--"+Flags()[flag].Name, o.Value)
		default:
			arguments = append(arguments, "--set", o.Key+"="+o.Value)
		}
	}
	if len(secrets) == 0 {
		return arguments, nil
	}
	file, err := s.writePrivate(secrets)
	return append(arguments, "--config", file), err
}

func mayHoldSecret(o Override) bool {
	isURL := strings.Contains(o.Value, "://") || o.Key == "redis" || strings.HasSuffix(o.Key, "source") || strings.HasPrefix(o.Key, "nats")
	return isURL && strings.ContainsAny(o.Value, "@?") || strings.HasSuffix(o.Key, "password") || strings.HasSuffix(o.Key, "token")
}

// writePrivate saves settings in the first numbered file that is free or already holds them, so
// that installations with different credentials keep their own, and a repeated one changes nothing.
func (s *Settings) writePrivate(settings map[string]string) (string, error) {
	text, err := yaml.Marshal(settings)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(s.Store.StateDir, 0o700); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		file := filepath.Join(s.Store.StateDir, fmt.Sprintf("credentials-%d.yaml", n))
		if held, err := os.ReadFile(file); err != nil || slices.Equal(held, text) {
			return file, renameio.WriteFile(file, text, 0o600)
		}
	}
}
