package hostmem

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

func TestCheckNamesTheTightestLimit(t *testing.T) {
	const unlimited = "Max data size             unlimited            unlimited            bytes\nMax address space         unlimited            unlimited            bytes\n"
	for _, tc := range []struct {
		want  string
		left  int
		files map[string]string
	}{
		{"16.0 GiB (the machine's memory), of which 8.0 GiB", 8 << 30, map[string]string{"sys/fs/cgroup/memory.max": "max\n"}},
		{"4.0 GiB (ulimit -v), of which 3.0 GiB", 3 << 30, map[string]string{"proc/self/limits": "Max address space         4294967296           unlimited            bytes\n"}},
		{"1.0 GiB (ulimit -d), of which 512 MiB", 512 << 20, map[string]string{"proc/self/limits": "Max data size             1073741824           unlimited            bytes\n"}},
		{"2.0 GiB (the cgroup's memory.max), of which 1.0 GiB", 1 << 30, map[string]string{
			"proc/self/cgroup": "0::/jobs/ours\n", "sys/fs/cgroup/jobs/ours/memory.max": "max\n", "sys/fs/cgroup/jobs/memory.max": "2147483648\n",
			"sys/fs/cgroup/jobs/memory.stat": "anon 1073741824\nfile 1000000000\nanon_thp 0\n",
		}},
		{"1.0 GiB (the cgroup's memory.limit_in_bytes)", 1 << 30, map[string]string{
			"proc/self/cgroup": "5:cpu:/\n4:memory:/docker/unseen\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "1073741824\n",
		}},
	} {
		system := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal:       16777216 kB\nMemFree:  1 kB\nMemAvailable:    8388608 kB\n")},
			"proc/self/status": {Data: []byte("VmSize:\t 1048576 kB\nVmData:\t  524288 kB\n")},
			"proc/self/limits": {Data: []byte(unlimited)},
		}
		for name, text := range tc.files {
			system[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := check(system, tc.left); err != nil {
			t.Errorf("what is left does not fit: %v", err)
		}
		if err := check(system, tc.left+1); !errors.Is(err, call.ErrOutOfMemory) || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
	if err := check(fstest.MapFS{}, 1<<60); err != nil {
		t.Errorf("a system without /proc gives %v", err)
	}
}
