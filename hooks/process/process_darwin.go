package process

import "golang.org/x/sys/unix"

func lookUp(pid int) (p info, running bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	proc, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || proc.Proc.P_stat == zombie {
		return info{}, false
	}
	return info{
		name:   unix.ByteSliceToString(proc.Proc.P_comm[:]),
		parent: int(proc.Eproc.Ppid),
		start:  proc.Proc.P_starttime.Nano(),
	}, true
}
