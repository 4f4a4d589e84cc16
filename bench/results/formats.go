package main

import (
	"fmt"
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
	// interval gives one of the scores that `tanto eval` bounds, such as "strict" at "top1", with its bounds.
	"interval": func(scores object, field, top string) string {
		at := func(suffix string) string { return percent(scores[field+suffix].(object)[top].(float64)) }
		return fmt.Sprintf("%s (%s to %s)", at(""), at("_low"), at("_high"))
	},
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f", 100*fraction) }
