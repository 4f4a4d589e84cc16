package mine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/git"
)

// source is a repository to mine.
type source struct {
	Location string
	Revision string // HEAD if empty
	Name     string
	isURL    bool
	label    string // starts its pairs' ids: Name, made unique
}

var (
	// gitURL matches scheme://host/path and user@host:path, and captures the path.
	gitURL      = regexp.MustCompile(`^(?:[a-z][a-z+]*://[^/]*/|\w[\w.-]*@\w[\w.-]*:)(.*)$`)
	credentials = regexp.MustCompile(`^(https?://)[^/]*@`)
)

// redacted is the location without a password or token.
func (s source) redacted() string { return credentials.ReplaceAllString(s.Location, "$1") }

// listSources expands the lists among the arguments, names each repository, and drops those given twice.
func listSources(ctx context.Context, arguments []string, threads int) ([]source, error) {
	var given []source
	for _, argument := range arguments {
		if info, err := os.Stat(argument); err != nil || info.IsDir() {
			given = append(given, source{Location: argument, isURL: err != nil && gitURL.MatchString(argument)})
			continue
		}
		listed, err := readList(argument)
		if err != nil {
			return nil, err
		}
		given = append(given, listed...)
	}
	var sources []source
	seen := map[[2]string]bool{}
	for _, s := range given {
		if key := [2]string{s.canonical(), s.Revision}; !seen[key] {
			seen[key] = true
			sources = append(sources, s)
		}
	}
	if len(sources) == 0 {
		return nil, errors.New("no repository was given")
	}
	return sources, nameSources(ctx, sources, threads)
}

// canonical is equal for two spellings of one folder.
func (s source) canonical() string {
	if folder, err := filepath.Abs(s.Location); err == nil && !s.isURL {
		return strings.TrimSuffix(folder, "/.git")
	}
	return s.Location
}

const maxListBytes = 64 << 20

// readList reads lines of a location, a commit and a name, separated by tabs.
func readList(file string) ([]source, error) {
	content, err := fileutil.ReadFile(file, maxListBytes)
	if err != nil {
		return nil, fmt.Errorf("read the list of repositories: %w", err)
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return nil, fmt.Errorf("%s is neither a repository nor a list of them: a list is text in UTF-8", file)
	}
	var sources []source
	for line := range strings.Lines(string(bytes.TrimPrefix(content, []byte("\uFEFF")))) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Split(line+"\t\t", "\t")
		s := source{Location: strings.TrimSpace(fields[0]), Revision: strings.TrimSpace(fields[1]), Name: strings.TrimSpace(fields[2])}
		if s.isURL = gitURL.MatchString(s.Location); !s.isURL && !filepath.IsAbs(s.Location) {
			// A relative folder is looked for beside the list first, then in the working folder.
			if beside := filepath.Join(filepath.Dir(file), s.Location); fileutil.Exists(beside) {
				s.Location = beside
			}
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// nameSources gives owner/name where a URL tells it, and else the folder's name.
func nameSources(ctx context.Context, sources []source, threads int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for i := range sources {
		if s := &sources[i]; s.Name == "" {
			group.Go(func() (err error) {
				s.Name, err = hostedName(ctx, *s)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	folderName := func(s source) string { return strings.TrimSuffix(path.Base(s.canonical()), ".git") }
	places := map[string]map[string]bool{}
	for _, s := range sources {
		if places[folderName(s)] == nil {
			places[folderName(s)] = map[string]bool{}
		}
		places[folderName(s)][s.canonical()] = true
	}
	uses := map[string]int{}
	for i := range sources {
		s := &sources[i]
		if s.Name == "" {
			// Unrelated repositories must not share a name, or they would share a split.
			if s.Name = folderName(*s); len(places[s.Name]) > 1 {
				s.Name = s.canonical()
			}
		}
		s.label = s.Name
		if uses[s.Name]++; uses[s.Name] > 1 {
			s.label = fmt.Sprintf("%s~%d", s.Name, uses[s.Name])
		}
	}
	return nil
}

func hostedName(ctx context.Context, s source) (string, error) {
	url := s.Location
	if !s.isURL {
		repository, err := git.Open(ctx, s.Location)
		if err == nil {
			url, err = repository.Origin(ctx)
		}
		if git.Refused(err) {
			return "", nil // reported when it is mined
		} else if err != nil {
			return "", err
		}
	}
	match := gitURL.FindStringSubmatch(url)
	if match == nil || strings.HasPrefix(url, "file:") {
		return "", nil
	}
	parts := strings.Split(strings.TrimSuffix(strings.Trim(match[1], "/"), ".git"), "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/"), nil
}
