// Results writes docs/results.md, its picture docs/overlap.svg, and the README's figures, from the JSON files in bench/results/data.
// The scripts beside it make those. Run it from the repository's root:
//
//	go run ./bench/results
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

func main() {
	log.SetFlags(0)
	pages, err := render(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range pages {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// headline matches a paragraph of the README that this program writes, after a comment that names its template.
var headline = regexp.MustCompile(`(?s)(<!-- bench/results writes this from (\S+)\. -->\n\n).*?\n\n`)

// render returns the text of each page, by its path.
func render(root string) (map[string][]byte, error) {
	folder := filepath.Join(root, "bench", "results")
	measured, err := readMeasurements(filepath.Join(folder, "data"))
	if err != nil {
		return nil, err
	}
	templates, err := template.New("").Funcs(formats).Option("missingkey=error").ParseGlob(filepath.Join(folder, "*.tmpl"))
	if err != nil {
		return nil, err
	}
	var failures []error
	execute := func(name string) []byte {
		var text bytes.Buffer
		failures = append(failures, templates.ExecuteTemplate(&text, name, measured))
		return text.Bytes()
	}
	readmePath := filepath.Join(root, "README.md")
	readme, err := os.ReadFile(readmePath)
	if err != nil {
		return nil, err
	}
	if !headline.Match(readme) {
		return nil, fmt.Errorf("%s has lost the comments that mark its figures", readmePath)
	}
	pages := map[string][]byte{
		filepath.Join(root, "docs", "results.md"):  execute("results.md.tmpl"),
		filepath.Join(root, "docs", "overlap.svg"): execute("overlap.svg.tmpl"),
		readmePath: headline.ReplaceAllFunc(readme, func(paragraph []byte) []byte {
			parts := headline.FindSubmatch(paragraph)
			return slices.Concat(parts[1], execute(string(parts[2])), []byte("\n"))
		}),
	}
	return pages, errors.Join(failures...)
}

// readMeasurements gives the content of each NAME.json under its NAME.
func readMeasurements(folder string) (map[string]any, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	measured := map[string]any{}
	for _, file := range files {
		name, isJSON := strings.CutSuffix(file.Name(), ".json")
		if !isJSON {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		var content any
		if err := json.Unmarshal(text, &content); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		measured[name] = content
	}
	return measured, nil
}
