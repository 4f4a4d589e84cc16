package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// executable still names this program after its file has been replaced.
func executable() (string, error) { return "/proc/self/exe", nil }

// isolate prepares a supervisor to start its command.
func isolate(mounts []mount) error {
	// Orphans now become our children. Without that, the process group is still killed.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	if len(mounts) == 0 {
		return nil
	}
	return mountOverlays(mounts)
}

// killOrphans ends the processes that left the command's group, such as daemons. Each round orphans their children.
func killOrphans() {
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err == syscall.ECHILD {
			return
		}
		var killed []int
		for _, child := range children() {
			if syscall.Kill(child, syscall.SIGKILL) == nil {
				killed = append(killed, child)
			}
		}
		if len(killed) == 0 {
			return
		}
		for _, child := range killed {
			_, _ = syscall.Wait4(child, nil, 0, nil) // if this is interrupted, the next round waits again
		}
	}
}

// residentBytes adds up the memory of a process and its descendants. One that has just ended counts as 0.
func residentBytes(pid string) (total int64) {
	var size, resident int64
	statm, _ := os.ReadFile("/proc/" + pid + "/statm")
	_, _ = fmt.Sscan(string(statm), &size, &resident)
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		list, _ := os.ReadFile("/proc/" + pid + "/task/" + thread.Name() + "/children")
		for child := range bytes.FieldsSeq(list) {
			total += residentBytes(string(child))
		}
	}
	return total + resident*int64(os.Getpagesize())
}

func children() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The file reads "pid (name) state parent ...", and the name may have any characters.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
