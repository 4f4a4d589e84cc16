package main

import (
	"fmt"
	"slices"
	"text/template"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// object is a decoded JSON object.
type object = map[string]any

// formats are the templates' functions.
var formats = template.FuncMap{
	"count":   func(n float64) string { return message.NewPrinter(language.English).Sprintf("%.0f", n) },
	"list":    func(items ...string) []string { return items },
	"percent": percent,
	"share":   func(part, whole float64) string { return percent(part / whole) },
	"per1000": func(part, whole float64) string { return fmt.Sprintf("%.2f", 1000*part/whole) },
	"decimal": func(x float64) string { return fmt.Sprintf("%.1f", x) },
	"ratio":   func(a, b float64) float64 { return a / b },
	"times":   func(a, b int) int { return a * b },
	"overlap": overlapOf,
	"mib":     func(bytes float64) float64 { return bytes / (1 << 20) },
	"pick":    pick,
	// interval gives one of the scores that `tanto eval` bounds, such as "strict" at "top1", with its bounds.
	"interval": func(scores object, field, top string) string {
		at := func(suffix string) string { return percent(scores[field+suffix].(object)[top].(float64)) }
		return fmt.Sprintf("%s (%s to %s)", at(""), at("_low"), at("_high"))
	},
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f", 100*fraction) }

// pick returns the first object that has each field with the value after it.
func pick(objects []any, fieldsAndValues ...any) (object, error) {
	for _, each := range objects {
		matches := true
		for pair := range slices.Chunk(fieldsAndValues, 2) {
			matches = matches && fmt.Sprint(each.(object)[pair[0].(string)]) == fmt.Sprint(pair[1])
		}
		if matches {
			return each.(object), nil
		}
	}
	return nil, fmt.Errorf("no measurement has %v", fieldsAndValues)
}
