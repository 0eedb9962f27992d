package hooks

import "golang.org/x/sys/unix"

func lookUp(pid int) (p process, running bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return process{}, false
	}
	return process{
		name:   unix.ByteSliceToString(info.Proc.P_comm[:]),
		parent: int(info.Eproc.Ppid),
		start:  info.Proc.P_starttime.Nano(),
	}, true
}
