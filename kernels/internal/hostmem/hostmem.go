// Package hostmem says whether this process can have more memory.
//
// Asking first is the only way to fail with a message: Linux grants an allocation that it
// cannot back and kills the process later, and Go cannot recover from a refused one.
package hostmem

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
	"runtime/debug"
	"strconv"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

// Allocations below this size are not checked, since the check costs more than they do.
const checkedBytes = 64 << 20

// Check returns nil if the process can allocate so many more bytes, and otherwise an error that names the limit. Without
// /proc it always returns nil.
func Check(bytes int) error {
	system := os.DirFS("/")
	if bytes < checkedBytes || check(system, bytes) == nil {
		return nil
	}
	debug.FreeOSMemory() // garbage counts as used
	return check(system, bytes)
}

func check(system fs.FS, bytes int) error {
	tightest := limit{total: math.MaxInt}
	for _, l := range limits(system) {
		if l.left() < tightest.left() {
			tightest = l
		}
	}
	if bytes <= tightest.left() {
		return nil
	}
	return fmt.Errorf("%s is needed, but the limit is %s (%s), of which %s is left: %w",
		size(bytes), size(tightest.total), tightest.name, size(tightest.left()), call.ErrOutOfMemory)
}

func size(bytes int) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}

type limit struct {
	name        string
	total, used int
}

func (l limit) left() int { return max(l.total-l.used, 0) }

// cgroupVersions has the names that each version uses. The cache of files can be dropped, so it does not count as used.
var cgroupVersions = []struct{ member, root, limitFile, usedField string }{
	{`0::`, "sys/fs/cgroup", "memory.max", "anon"},
	{`\d+:[\w,]*\bmemory\b[\w,]*:`, "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"},
}

func limits(system fs.FS) (all []limit) {
	field := func(file, prefix string) (value string) {
		text, _ := fs.ReadFile(system, file) // a file that is missing sets no limit
		if found := regexp.MustCompile(`(?m)^` + prefix + `(\S+)`).FindSubmatch(text); found != nil {
			value = string(found[1])
		}
		return value
	}
	number := func(file, prefix string) int {
		value, _ := strconv.Atoi(field(file, prefix)) // 0 for "max" and "unlimited"
		return value
	}
	add := func(name string, total, used int) {
		if total > 0 {
			all = append(all, limit{name, total, used})
		}
	}
	if available := number("proc/meminfo", `MemAvailable:\s+`) << 10; available > 0 {
		total := number("proc/meminfo", `MemTotal:\s+`) << 10
		add("the machine's memory", total, total-available)
	}
	add("ulimit -v", number("proc/self/limits", `Max address space\s+`), number("proc/self/status", `VmSize:\s+`)<<10)
	add("ulimit -d", number("proc/self/limits", `Max data size\s+`), number("proc/self/status", `VmData:\s+`)<<10)
	for _, version := range cgroupVersions {
		// The limits of the groups above apply too, and a container may see only the topmost.
		for group, last := path.Clean("/"+field("proc/self/cgroup", version.member)), false; !last; group = path.Dir(group) {
			folder := path.Join(version.root, group)
			add("the cgroup's "+version.limitFile, number(path.Join(folder, version.limitFile), ""), number(path.Join(folder, "memory.stat"), version.usedField+" "))
			last = group == "/"
		}
	}
	return all
}
