package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Commit is one commit of a history.
type Commit struct {
	ID      string
	Parents int
	// Date is the earlier of the author's and the committer's.
	Date time.Time
	// Committed is the committer's, which follows the order of the history even after a rebase.
	Committed time.Time
	Message   string
}

// History visits the ancestors of a commit, newest first. Where one is missing,
// it visits those that git listed before, and returns an [Error].
func (r *Repository) History(ctx context.Context, head string, visit func(Commit)) error {
	cmd := r.command(ctx, "", "rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H,%at,%ct,%P,%B%x00", head, "--")
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return classifyError(cmd, err)
	}
	for records := bufio.NewReaderSize(output, pipeBytes); ; {
		record, err := records.ReadString(0)
		if err != nil {
			return classifyError(cmd, cmd.Wait())
		}
		if fields := strings.SplitN(strings.TrimLeft(record, "\n"), ",", 5); len(fields) == 5 {
			// A malformed date counts as the oldest.
			authored, _ := strconv.ParseInt(fields[1], 10, 64)
			committed, _ := strconv.ParseInt(fields[2], 10, 64)
			visit(Commit{
				ID: strings.Clone(fields[0]), Parents: len(strings.Fields(fields[3])),
				Date: time.Unix(min(authored, committed), 0), Committed: time.Unix(committed, 0), Message: strings.TrimSuffix(fields[4], "\x00"),
			})
		}
	}
}

// File is a file that a commit modifies, and perhaps renames.
type File struct {
	Path     string // after the commit
	OldPath  string
	Old, New string // blobs
}

// Changes is what a commit modifies. Added and deleted files are left out.
type Changes struct {
	Files      []File
	Submodules int
	// Missing is set where the commit's trees cannot be read.
	Missing bool
	// TooManyRenames is set where git gave up the search for renamed files, which are then left out too.
	TooManyRenames bool

	added, deleted int
}

// renameLimit is git's own default. The search compares each deleted file with each added one, and is not
// made where that takes more comparisons than the limit's square. Files that only moved do not count.
const renameLimit = 1000

// Changes compares commits that have one parent with it.
func (r *Repository) Changes(ctx context.Context, commits []string) ([]Changes, error) {
	var all []Changes
	for len(all) < len(commits) {
		some, err := r.diffTrees(ctx, commits[len(all):], "-M", "-l"+strconv.Itoa(renameLimit))
		all = append(all, some...)
		if !Refused(err) || len(all) == len(commits) {
			return all, err
		}
		// Git stops at the first object that it lacks, which may be a blob that only the search for renames needs.
		some, err = r.diffTrees(ctx, commits[len(all):][:1], "--no-renames")
		if Refused(err) {
			some = []Changes{{Missing: true}}
		} else if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// diffTrees returns the changes of the commits before the one that git fails on.
func (r *Repository) diffTrees(ctx context.Context, commits []string, options ...string) ([]Changes, error) {
	args := append([]string{"diff-tree", "--stdin", "--always", "-r", "-z", "--raw", "--no-abbrev", "--diff-filter=ADMR", "--ignore-submodules=none"}, options...)
	output, err := r.run(ctx, strings.Join(commits, "\n")+"\n", args...)
	next := func() (field string) {
		field, output, _ = strings.Cut(output, "\x00")
		return field
	}
	var all []Changes
	for output != "" && (err == nil || Refused(err)) {
		entry := next()
		if len(all) < len(commits) && entry == commits[len(all)] {
			all = append(all, Changes{})
			continue
		}
		fields := strings.Fields(entry) // two modes, two objects and a status
		if len(fields) != 5 || len(all) == 0 {
			return nil, fmt.Errorf("git diff-tree printed %q, which is not the next commit or a file of it", entry)
		}
		changes, file := &all[len(all)-1], File{Path: next(), Old: fields[2], New: fields[3]}
		file.OldPath = file.Path
		if fields[4][0] == 'R' {
			file.Path = next()
		}
		switch {
		case fields[4] == "A":
			changes.added++
		case fields[4] == "D":
			changes.deleted++
		case fields[1] == "160000":
			changes.Submodules++
		case strings.HasPrefix(fields[1], "100") && file.Old != file.New:
			changes.Files = append(changes.Files, file)
		}
		changes.TooManyRenames = changes.added*changes.deleted > renameLimit*renameLimit
	}
	if len(all) < len(commits) {
		err = cmp.Or[error](err, &Error{"git diff-tree left out a commit"})
	}
	return all, err
}
