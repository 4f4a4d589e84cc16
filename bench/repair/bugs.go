package main

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed projects.tsv
	projectTable string
	//go:embed bugs.tsv
	bugTable string
)

// project is a repository at the one commit on which its old fixes are undone.
type project struct{ repository, commit, runner, test string }

const bugHeader = "# repository\tfix\tfile\tline\trunner\tsplit\ttest command\n"

func rows(table string) (all [][]string) {
	for line := range strings.Lines(table) {
		if !strings.HasPrefix(line, "#") {
			all = append(all, strings.Split(strings.TrimSpace(line), "\t"))
		}
	}
	return all
}

func projects() (all []project) {
	for _, row := range rows(projectTable) {
		all = append(all, project{row[0], row[1], row[2], row[3]})
	}
	return all
}

func bugTasks(clones, split string) (tasks []task, err error) {
	known := projects()
	for _, row := range rows(bugTable) {
		repository, fix, file, test := row[0], row[1], row[2], row[6]
		i := slices.IndexFunc(known, func(p project) bool { return p.repository == repository })
		if i < 0 {
			return nil, fmt.Errorf("%s is not in projects.tsv", repository)
		}
		if row[5] != split {
			continue
		}
		setUp := func(ctx context.Context) (bug, error) {
			w, err := openWorkspace(ctx, clones, known[i])
			if err != nil {
				return bug{}, err
			}
			b, err := w.undo(ctx, fix, file)
			if err != nil {
				return bug{}, err
			}
			b.test = test
			return b, w.commit(ctx)
		}
		tasks = append(tasks, task{name: filepath.Base(repository) + "@" + fix[:8], group: repository, setUp: setUp})
	}
	return tasks, nil
}
