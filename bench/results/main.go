// Results writes docs/results.md, and the README's table of accuracy, from the JSON files in bench/results/data.
// The scripts beside it make those. Run it from the repository's root:
//
//	go run ./bench/results
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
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

// headlines is the part of the README that this program writes.
var headlines = regexp.MustCompile(`(?s)<!-- bench/results writes this table. -->\n\n(.*?\n)\n`)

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
	var page, table bytes.Buffer
	if err := templates.ExecuteTemplate(&page, "results.md.tmpl", measured); err != nil {
		return nil, err
	}
	if err := templates.ExecuteTemplate(&table, "headlines.md.tmpl", measured); err != nil {
		return nil, err
	}
	readmePath := filepath.Join(root, "README.md")
	readme, err := os.ReadFile(readmePath)
	if err != nil {
		return nil, err
	}
	at := headlines.FindSubmatchIndex(readme)
	if at == nil {
		return nil, fmt.Errorf("%s has lost the comment that marks its table of accuracy", readmePath)
	}
	return map[string][]byte{
		filepath.Join(root, "docs", "results.md"): page.Bytes(),
		readmePath: bytes.Join([][]byte{readme[:at[2]], readme[at[3]:]}, table.Bytes()),
	}, nil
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
