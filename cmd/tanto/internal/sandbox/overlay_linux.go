package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// overlay mounts an overlay file system on each tree, at the tree's own path, in a mount namespace
// that only the command sees. So every path and link leads to the patch, and nothing is copied until it is written.
type overlay struct {
	*Project
	layers string
}

// newOverlay returns nil if the project does not suit an overlay, or the system allows none, as in most containers.
func newOverlay(ctx context.Context, project *Project, layers string) view {
	// A user namespace knows one user and one group, so the files of others could not be written.
	if project.otherOwners && !isRoot() || project.holds(layers) {
		return nil
	}
	mountPoints, err := listMountPoints()
	for _, tree := range project.trees {
		hidesMount := slices.ContainsFunc(mountPoints, func(point string) bool { return point != tree && within(tree, point) })
		if err != nil || hidesMount || !isFolder(tree) {
			return nil
		}
	}
	o := &overlay{project, layers}
	probe, err := o.prepare(ctx, Command{Line: "exit 0"})
	if err != nil {
		return nil
	}
	if result, err := probe.run(ctx, Command{Timeout: time.Minute}); err != nil || !result.Passed() {
		return nil
	}
	return o
}

func isRoot() bool { return os.Geteuid() == 0 }

func listMountPoints() (points []string, err error) {
	table, err := os.ReadFile("/proc/self/mounts")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 1 {
			points = append(points, unescape.Replace(fields[1]))
		}
	}
	return points, err
}

func (o *overlay) withUserPaths(output []byte) []byte { return output }
func (o *overlay) commandPath(path string) string     { return path }
func (o *overlay) isOriginal(string) bool             { return false }
func (o *overlay) storedAt(i int) string              { return filepath.Join(o.layers, strconv.Itoa(i), "upper") }

func (o *overlay) prepare(_ context.Context, command Command) (*process, error) {
	if err := removeAll(o.layers); err != nil {
		return nil, err
	}
	p := &process{Line: command.Line, Folder: o.workingFolder, environment: append(os.Environ(), command.Environment...), attributes: namespaces()}
	for i, tree := range o.trees {
		m := mount{Folder: tree, Upper: o.storedAt(i), Work: filepath.Join(o.storedAt(i), "..", "work")}
		err := errors.Join(os.MkdirAll(m.Work, 0o700), m.makeFolder(tree))
		for path, content := range command.Files {
			if within(tree, path) {
				err = errors.Join(err, m.makeFolder(filepath.Dir(path)), writePatched(m.inUpper(path), path, content))
			}
		}
		if err != nil {
			return nil, err
		}
		p.Mounts = append(p.Mounts, m)
	}
	return p, nil
}

func (m mount) inUpper(path string) string { return m.Upper + strings.TrimPrefix(path, m.Folder) }

// makeFolder makes a folder and its ancestors in the upper layer. The command
// sees their permissions and owners, so these are the originals': git checks the owner.
func (m mount) makeFolder(folder string) error {
	if exists(m.inUpper(folder)) {
		return nil
	}
	if folder != m.Folder {
		if err := m.makeFolder(filepath.Dir(folder)); err != nil {
			return err
		}
	}
	info, err := os.Stat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return os.Mkdir(m.inUpper(folder), 0o755)
	} else if err != nil {
		return err
	}
	path, owner := m.inUpper(folder), info.Sys().(*syscall.Stat_t)
	return errors.Join(os.Mkdir(path, 0o700), os.Chmod(path, info.Mode().Perm()|0o700), os.Chown(path, int(owner.Uid), int(owner.Gid)))
}

// namespaces lets a supervisor mount. For any user but root that takes a user namespace, in which the user keeps their ids.
func namespaces() syscall.SysProcAttr {
	if isRoot() {
		return syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
	}
	return syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNS | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE},
	}
}

// mountOverlays runs in a supervisor, on the thread that then starts the command.
func mountOverlays(mounts []mount) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("keep the overlays from other processes: %w", err)
	}
	for _, m := range mounts {
		if err := m.apply(); err != nil {
			return fmt.Errorf("mount an overlay on %s: %w", m.Folder, err)
		}
	}
	// The command must not inherit the capabilities that mounting took.
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

func (m mount) apply() error {
	// Without volatile, the end of each run waits for the whole disk to sync.
	// redirect_dir lets the project's folders be renamed, and only root may ask for it.
	options := "volatile,userxattr"
	if isRoot() {
		options = "volatile,redirect_dir=on"
	}
	for option, path := range map[string]string{"lowerdir": m.Folder, "upperdir": m.Upper, "workdir": m.Work} {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		defer folder.Close()
		options += fmt.Sprintf(",%s=/proc/self/fd/%d", option, folder.Fd()) // a path may have commas and colons
	}
	return unix.Mount("overlay", m.Folder, "overlay", 0, options)
}
