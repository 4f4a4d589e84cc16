package slips

import (
	"slices"
	"strings"
	"sync"
)

// This file reads the rules' tables backwards, so that a model can be offered what they take to be meant.

var meantNames = sync.OnceValue(func() map[string][]string {
	meant := map[string][]string{}
	tables := []confusions{wrongGlobals, htmlAttributes, wrongAttributes}
	for _, r := range methodRules {
		tables = append(tables, r.confused)
	}
	for _, table := range tables {
		for right, wrong := range table {
			for _, name := range wrong {
				meant[name] = append(meant[name], right)
			}
		}
	}
	for name, right := range meant {
		slices.Sort(right)
		meant[name] = slices.Compact(right)
	}
	return meant
})

// Meant lists the standard names in whose place people write a name, such as getDay for getDate. The list must not be modified.
func Meant(name string) []string { return meantNames()[name] }

// Opposites lists a name with its first or its last word reversed, such as maxWidth and minHeight for minWidth.
func Opposites(name string) (names []string) {
	first, last := firstWord(name), lastWord(name)
	for _, other := range opposites[first] {
		names = append(names, other+name[len(first):])
	}
	if len(first) < len(name) {
		for _, other := range oppositeEndings[last] {
			names = append(names, strings.TrimSuffix(name, last)+other)
		}
	}
	return names
}
