// Package generate writes random JavaScript programs, to test slices by running them.
//
// Names are typed, so a program fails only by its own throw statements, and
// loops are bounded. It calls two functions of its host: probe("p1", value)
// reports a value, and later(f) runs f once all else has ended. Only one chain
// of async calls runs, since a slice does not keep the timing of awaits.
// Numbers of two digits can be changed freely.
package generate

import (
	"fmt"
	"math/rand"
	"regexp"
	"slices"
	"strings"
)

// A form is a template of code. In it:
//
//	<num>         is an expression of that type
//	<:num>        is a name of the type, and <=num> one that can be assigned
//	<x:num>       declares a constant, and <x=num> a variable, that the rest of the form's block can use
//	<x>           is the fresh name x, of which later code knows nothing unless it is declared
//	<body>        is some statements; <body loop> and the like allow further forms in them
//	{{ and }}     open and close a scope; {{{ opens a function's
//	<#>           is a number that can be changed
//
// Declarations take effect at the end of their line, or, if it opens no scope
// for them and they end in !, at the end of the form, which rules out recursion.
type form struct {
	needs string // a mark that an enclosing body must have
	text  string
}

type name struct {
	text, kind string
	assignable bool
}

type scope struct {
	names []name
	marks []string
}

type generator struct {
	*rand.Rand
	scope
	fresh, probes int
	depth         int
}

// Program returns the program of a seed.
func Program(seed int64) string {
	g := &generator{Rand: rand.New(rand.NewSource(seed))}
	text := g.expand(preamble)
	for range 6 + g.Intn(10) {
		text += g.statement()
	}
	return text + g.expand(ending)
}

func (g *generator) statement() string {
	forms := simpleStatements
	switch roll := g.Intn(100); {
	case roll < 12:
		forms = probes
	case roll < 22:
		forms = jumps
	case g.depth < 3 && roll < 70-20*g.depth:
		forms = [][]form{compoundStatements, definitions}[g.Intn(2)]
	}
	if text, ok := g.choose(forms); ok {
		return text + "\n"
	}
	return g.statement()
}

var placeholder = regexp.MustCompile(`<(\w*)([:=]?)([\w# ]*?)(!?)>|\{\{\{?|\}\}|\n`)

// choose expands a random form, if the scope has all that it needs.
func (g *generator) choose(forms []form) (string, bool) {
	f := forms[g.Intn(len(forms))]
	if f.needs != "" && !slices.Contains(g.marks, f.needs) {
		return "", false
	}
	for _, part := range placeholder.FindAllStringSubmatch(f.text, -1) {
		if part[1] == "" && part[2] != "" && len(g.named(part[3], part[2] == "=")) == 0 {
			return "", false
		}
	}
	return g.expand(f.text), true
}

func (g *generator) named(kind string, assignable bool) (found []string) {
	for _, n := range g.names {
		if n.kind == kind && (n.assignable || !assignable) {
			found = append(found, n.text)
		}
	}
	return found
}

func (g *generator) expand(text string) string {
	own := map[string]string{}
	var outer []scope
	var afterLine, afterForm []name
	text = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		part := placeholder.FindStringSubmatch(match)
		word, sign, kind := part[1], part[2], strings.TrimSpace(part[3])
		whole := strings.Fields(word + part[3])
		switch {
		case match == "\n":
			g.names, afterLine = append(g.names, afterLine...), nil
			return match
		case match == "{{" || match == "{{{":
			outer = append(outer, g.scope)
			if match == "{{{" {
				g.marks = []string{"function"}
			}
			return "{"
		case match == "}}":
			g.scope, outer = outer[len(outer)-1], outer[:len(outer)-1]
			return "}"
		case word == "" && sign != "":
			// Recent names are likelier, so that values flow on.
			found := g.named(kind, sign == "=")
			return found[max(g.Intn(len(found)), g.Intn(len(found)))]
		case whole[0] == "#":
			return fmt.Sprint(10 + g.Intn(80))
		case whole[0] == "probe":
			g.probes++
			return fmt.Sprintf(`probe("p%d",`, g.probes)
		case whole[0] == "body":
			return g.body(whole[1:])
		case sign == "" && expressions[whole[0]] != nil:
			return g.expression(whole[0])
		case sign == "":
			word = whole[0]
		}
		if own[word] == "" {
			g.fresh++
			own[word] = fmt.Sprintf("%s%d", word, g.fresh)
		}
		if declared := (name{own[word], kind, sign == "="}); part[4] == "!" {
			afterForm = append(afterForm, declared)
		} else if sign != "" {
			afterLine = append(afterLine, declared)
		}
		return own[word]
	})
	g.names = slices.Concat(g.names, afterLine, afterForm)
	return text
}

func (g *generator) body(marks []string) (text string) {
	before := g.marks
	g.marks = slices.Concat(before, marks)
	g.depth++
	for range 1 + g.Intn(3) {
		text += g.statement()
	}
	g.depth--
	g.marks = before
	return strings.TrimSuffix(text, "\n")
}

func (g *generator) expression(kind string) string {
	forms := expressions[kind]
	if g.depth > 4 || g.Intn(3) == 0 {
		forms = forms[:2] // these two do not nest
	}
	g.depth += 2
	text, ok := g.choose(forms)
	g.depth -= 2
	if !ok {
		return g.expression(kind)
	}
	return text
}
