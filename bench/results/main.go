// Results writes docs/results.md from the JSON files in bench/results/data, which measure.sh makes.
// Run it from the repository's root:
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
	"strings"
	"text/template"
)

const pagePath = "docs/results.md"

func main() {
	log.SetFlags(0)
	page, err := render("bench/results")
	if err == nil {
		err = os.WriteFile(pagePath, page, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// render fills in the template that is in this program's folder.
func render(folder string) ([]byte, error) {
	measured, err := readMeasurements(filepath.Join(folder, "data"))
	if err != nil {
		return nil, err
	}
	const name = "results.md.tmpl"
	parsed, err := template.New(name).Funcs(formats).Option("missingkey=error").ParseFiles(filepath.Join(folder, name))
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = parsed.Execute(&page, measured)
	return page.Bytes(), err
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
