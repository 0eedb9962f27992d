package disk

import (
	"fmt"
	"os"
	"syscall"
)

// CheckPrivate refuses a folder that another user could have put a file or a socket in.
func CheckPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != PrivateDir || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a private folder of this user's: remove it, or use a shorter --state-dir", dir)
	}
	return nil
}
