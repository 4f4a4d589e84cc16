package git

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"time"
)

// Objects reads trees and blobs one at a time through one git process, and remembers the trees.
// It is for one goroutine, and must be closed.
type Objects struct {
	start    func() *exec.Cmd
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader

	trees   map[string]tree // by id
	entries int             // in all the trees
	// Err is the first fault of the machine. Every object counts as missing after it.
	Err error
}

// tree has each entry's mode and binary id by its name.
type tree map[string]treeEntry

type treeEntry struct{ mode, id string }

// maxTreeEntries bounds the memory that remembered trees take.
const maxTreeEntries = 1 << 18

// Objects starts git only when the first object is needed.
func (r *Repository) Objects(ctx context.Context) *Objects {
	return &Objects{trees: map[string]tree{}, start: func() *exec.Cmd { return r.command(ctx, "", "cat-file", "--batch") }}
}

// Close ends git.
func (o *Objects) Close() {
	if o.cmd == nil {
		return
	}
	_ = o.requests.Close() // git ends at the end of its input, or has ended already
	if err := classifyError(o.cmd, o.cmd.Wait()); err != nil && !Refused(err) {
		o.Err = err
	}
	o.cmd = nil
}

func (o *Objects) open() (err error) {
	cmd := o.start()
	cmd.Stdin = nil
	if o.requests, err = cmd.StdinPipe(); err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		o.cmd, o.replies = cmd, bufio.NewReaderSize(replies, pipeBytes)
	}
	return classifyError(cmd, err)
}

// read returns an object's content, or nil if it is missing or damaged, and the length of an id in bytes.
func (o *Objects) read(name string) (content []byte, idBytes int) {
	if o.cmd == nil && o.Err == nil {
		o.Err = o.open()
	}
	if o.Err != nil {
		return nil, 0
	}
	_, _ = io.WriteString(o.requests, name+"\n") // if git has ended, reading its reply fails too
	header, err := o.replies.ReadString('\n')
	if fields := strings.Fields(header); err == nil && len(fields) == 3 { // the id, type and size
		size, _ := strconv.Atoi(fields[2])
		content = make([]byte, size+len("\n"))
		if _, err = io.ReadFull(o.replies, content); err == nil {
			return content[:size], len(fields[0]) / 2
		}
	}
	if err != nil { // git ends at a damaged object, and is started again for the next one
		o.Close()
	}
	return nil, 0
}

func (o *Objects) tree(name string) tree {
	if known, ok := o.trees[name]; ok {
		return known
	}
	content, idBytes := o.read(name)
	entries := make(tree, len(content)/40)
	for rest := string(content); ; {
		header, after, _ := strings.Cut(rest, "\x00")
		if header == "" || len(after) < idBytes {
			break
		}
		mode, name, _ := strings.Cut(header, " ")
		entries[name], rest = treeEntry{mode, after[:idBytes]}, after[idBytes:]
	}
	if o.entries += len(entries) + 1; o.entries > maxTreeEntries {
		clear(o.trees)
		o.entries = 0
	}
	o.trees[name] = entries
	return entries
}

// Snapshot gives the plain files of a commit, for [fs.Stat] and [fs.ReadFile] alone.
// A file's info has no size, but has a method Version that returns the blob's id.
func (o *Objects) Snapshot(commit string) fs.FS {
	return &snapshot{o, commit + "^{tree}", map[string]tree{}}
}

type snapshot struct {
	objects *Objects
	root    string
	folders map[string]tree // by path, with a slash at the end
}

// folder returns nil for one that does not exist.
func (s *snapshot) folder(name string) tree {
	entries, known := s.folders[name]
	if known {
		return entries
	}
	if name == "" {
		entries = s.objects.tree(s.root)
	} else if parent, base := path.Split(name[:len(name)-1]); s.folder(parent)[base].mode == "40000" {
		entries = s.objects.tree(hex.EncodeToString([]byte(s.folder(parent)[base].id)))
	}
	s.folders[name] = entries
	return entries
}

func (s *snapshot) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (s *snapshot) Stat(name string) (fs.FileInfo, error) {
	folder, base := path.Split(name)
	if entry := s.folder(folder)[base]; strings.HasPrefix(entry.mode, "100") {
		return blobInfo{base, entry.id}, nil
	}
	return nil, fs.ErrNotExist
}

func (s *snapshot) ReadFile(name string) ([]byte, error) {
	info, err := s.Stat(name)
	if err != nil {
		return nil, err
	}
	if content, _ := s.objects.read(info.(blobInfo).Version()); content != nil {
		return content, nil
	}
	return nil, fs.ErrNotExist
}

type blobInfo struct{ name, id string }

func (b blobInfo) Version() string  { return hex.EncodeToString([]byte(b.id)) }
func (b blobInfo) Name() string     { return b.name }
func (blobInfo) Size() int64        { return 0 }
func (blobInfo) Mode() fs.FileMode  { return 0o444 }
func (blobInfo) ModTime() time.Time { return time.Time{} }
func (blobInfo) IsDir() bool        { return false }
func (blobInfo) Sys() any           { return nil }
