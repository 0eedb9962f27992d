package process

import (
	"os"
	"strconv"
	"strings"
)

// lookUp reads /proc/PID/stat, whose fields are described in proc_pid_stat(5).
func lookUp(pid int) (p info, running bool) {
	const state, parent, start = 0, 1, 19 // counted from after the name, which may hold anything
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	stat := string(data)
	open, shut := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[shut+1:])
	if open < 0 || shut < open || len(fields) <= start || fields[state] == "Z" {
		return info{}, false
	}
	p.name = stat[open+1 : shut]
	p.parent, _ = strconv.Atoi(fields[parent])
	p.start, _ = strconv.ParseInt(fields[start], 10, 64)
	return p, true
}
