package cpu

import (
	"os"
	"regexp"
	"strconv"
)

// A smaller allocation is not worth a look at the system's memory.
const checkedBytes = 256 << 20

// fits says whether Linux could back an allocation. It would grant a larger one too, and kill the process later.
func fits(bytes int) bool {
	if bytes < checkedBytes {
		return true
	}
	for _, limit := range []struct {
		path, pattern string
		unit          int
	}{
		{"/proc/meminfo", `MemAvailable:\s+(\d+) kB`, 1 << 10},
		{"/sys/fs/cgroup/memory.max", `^(\d+)`, 1},
	} {
		text, _ := os.ReadFile(limit.path) // other systems have neither
		if found := regexp.MustCompile(limit.pattern).FindSubmatch(text); found != nil {
			if room, err := strconv.Atoi(string(found[1])); err == nil && bytes/limit.unit > room {
				return false
			}
		}
	}
	return true
}
