package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// readSettings returns the fields of a run's run.json as text, with its options among them.
// It knows none of their names, so it shows those of every model and release.
func readSettings(folder string) (map[string]string, error) {
	const maxBytes, hashDigits = 8 << 20, 12
	text, err := data.ReadFile(filepath.Join(folder, "run.json"), maxBytes)
	if err != nil {
		return nil, err
	}
	var record map[string]any
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF"))))
	decoder.UseNumber() // a seed may have more digits than a float64
	if err := decoder.Decode(&record); err != nil {
		return nil, fmt.Errorf("run.json is not a JSON object: %w", err)
	}
	delete(record, "tanto_version")
	settings := map[string]string{}
	addSettings(settings, record)
	if hash := settings["data_hash"]; len(hash) > hashDigits {
		settings["data_hash"] = hash[:hashDigits]
	}
	return settings, nil
}

func addSettings(settings map[string]string, fields map[string]any) {
	for name, value := range fields {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			addSettings(settings, value)
		case []any:
			var elements []string
			for _, element := range value {
				elements = append(elements, fmt.Sprint(element))
			}
			settings[name] = strings.Join(elements, ", ")
		default:
			settings[name] = fmt.Sprint(value)
		}
	}
}

func (r run) setting(name string) string { return cmp.Or(r.settings[name], absent) }

// settings parts the settings into those in which runs differ, and those that they share.
// A setting that a record lacks counts as zero, and one that is zero in every run is left out.
func (r *Report) settings() (differing []column, shared map[string]string) {
	names, shared := map[string]string{}, map[string]string{}
	for _, run := range r.runs {
		maps.Copy(names, run.settings)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var values []string
		for _, run := range r.runs {
			if value := run.settings[name]; value == "0" || value == "false" {
				values = append(values, "")
			} else if run.settings != nil {
				values = append(values, value)
			}
		}
		if len(slices.Compact(values)) > 1 {
			differing = append(differing, r.column(name, func(run run) string { return run.setting(name) }))
		} else if values[0] != "" {
			shared[name] = values[0]
		}
	}
	return differing, shared
}
