package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strconv"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

// syntaxReport is empty for a valid source.
type syntaxReport struct {
	Problem string `json:"problem,omitempty"`
	Line    int    `json:"line,omitempty"`
	// ParsesAs is another language, in which the source is valid.
	ParsesAs string `json:"parses_as,omitempty"`
}

var lineOfError = regexp.MustCompile(`line (\d+): `)

// check finds a source's first syntax error. It needs no model, so it answers long before a scan does.
func (s *Server) check(_ http.Header, body []byte) (job, error) {
	asked, language, err := readWholeSource(body)
	if err != nil {
		return job{}, err
	}
	return job{len(*asked.Source), func(ctx context.Context, _ *engine.Model) (any, error) {
		source := []byte(*asked.Source)
		tree, err := language.Parse(source)
		if err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var report syntaxReport
		problem := firstProblem(tree)
		if problem == nil {
			return report, nil
		}
		report.Problem = problem.Error()
		if match := lineOfError.FindStringSubmatch(report.Problem); match != nil {
			report.Line, _ = strconv.Atoi(match[1])
		}
		for _, other := range likelyLanguages(source) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			} else if other == language {
				continue
			}
			if tree, err := other.Parse(source); err == nil && firstProblem(tree) == nil {
				report.ParsesAs = other.String()
				break
			}
		}
		return report, nil
	}}, nil
}

func firstProblem(tree *slicer.Tree) error {
	if tree.Language.IsMarkup() && len(tree.Language.Scripts(tree.Source)) == 0 {
		return errors.New("there is no <script> block with code")
	}
	if err := tree.CheckLanguage(); err != nil {
		return err
	}
	return tree.Check()
}

// Much broken JavaScript parses as Java, such as a repeated "let a;".
var typicalOfJava = regexp.MustCompile(`(?m)^\s*(package|public|private) `)

// likelyLanguages has at most one markup language, since any text with a valid <script> block parses as all three.
func likelyLanguages(source []byte) []slicer.Language {
	languages := []slicer.Language{slicer.JavaScript, slicer.TypeScript, slicer.TSX}
	if typicalOfJava.Match(source) {
		languages = append(languages, slicer.Java)
	}
	switch text := bytes.ToLower(bytes.TrimLeft(source, "\uFEFF \t\r\n")); {
	case !bytes.HasPrefix(text, []byte("<")) && !bytes.HasPrefix(text, []byte("{#")):
		return languages
	case bytes.HasPrefix(text, []byte("<!doctype")) || bytes.Contains(text, []byte("<html")):
		return append(languages, slicer.HTML)
	case bytes.Contains(text, []byte("<template")) || bytes.Contains(text, []byte("<script setup")):
		return append(languages, slicer.Vue)
	case bytes.Contains(text, []byte("{#")) || bytes.Contains(text, []byte(` lang="ts"`)):
		return append(languages, slicer.Svelte)
	}
	return append(languages, slicer.HTML)
}
