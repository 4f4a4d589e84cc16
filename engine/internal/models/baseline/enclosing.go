package baseline

import (
	"slices"
	"strings"
)

// This file finds the function or class around a line by its brackets. A parse of every training
// source would cost more than the training itself, and Java has no tree.

// InFunction cuts a line's surroundings to the lines of the innermost function that has a body in braces.
// If its header is not among them, or there is none, they all stay.
func InFunction(line Line) Line { return inside(line, brackets.functionHeader) }

// InClass is InFunction for a class.
func InClass(line Line) Line { return inside(line, brackets.classHeader) }

// Fit cuts the two sides of a line to so much space. The side above gets its share of that, and either gets what the other leaves.
func Fit[T any](above, below []T, space int, shareAbove float64) (_, _ []T) {
	kept := min(len(above), max(int(shareAbove*float64(space)), space-len(below)))
	return above[len(above)-kept:], below[:min(len(below), space-kept)]
}

// brackets is the tokens of a line and its surroundings.
type brackets struct {
	tokens []string
	// partner is the index of the parenthesis or brace that matches each, or -1.
	partner []int
}

func matchBrackets(tokens []string) brackets {
	b := brackets{tokens, slices.Repeat([]int{-1}, len(tokens))}
	var parentheses, braces []int
	pop := func(open []int, i int) []int {
		if len(open) == 0 {
			return open
		}
		b.partner[i], b.partner[open[len(open)-1]] = open[len(open)-1], i
		return open[:len(open)-1]
	}
	for i, token := range tokens {
		switch token {
		case "(":
			parentheses = append(parentheses, i)
		case "{", "${":
			braces = append(braces, i)
		case ")":
			parentheses = pop(parentheses, i)
		case "}":
			braces = pop(braces, i)
		}
	}
	return b
}

func (b brackets) at(i int) string {
	if i < 0 {
		return ""
	}
	return b.tokens[i]
}

// inside takes a function that returns where the header before a brace starts, or -1 if the brace opens something else.
func inside(line Line, header func(b brackets, brace int) int) Line {
	words := slices.Concat(line.Above, line.Buggy, []string{""}, line.Below)
	var places []int // of each token among the words
	for i, word := range words {
		if word != "" {
			places = append(places, i)
		}
	}
	b, first, end := matchBrackets(Tokens(words)), len(line.Above), len(line.Above)+len(line.Buggy)
	for brace, token := range slices.Backward(b.tokens) {
		stop := len(words)
		if b.partner[brace] >= 0 {
			stop = places[b.partner[brace]]
		}
		if token != "{" || stop < first {
			continue
		}
		start := header(b, brace)
		if start < 0 || places[start] >= end || places[start] >= first && stop < end { // one that is only a part of the line does not count
			continue
		}
		top := min(places[start], first)
		for top > 0 && words[top-1] != "" {
			top--
		}
		for stop < len(words) && words[stop] != "" {
			stop++
		}
		line.Above, line.Below = line.Above[top:], line.Below[:min(len(line.Below), max(0, stop-end))]
		break
	}
	return line
}

// inType says whether a token can be part of a type, or of a list of them.
func inType(token string) bool {
	return IsName(token) || token != "" && strings.Trim(token, ".,<>[]|&?") == ""
}

func (b brackets) functionHeader(brace int) int {
	last := b.at(brace - 1)
	isArrow, end := last == "=>" || last == "->", brace-1
	if isArrow {
		end--
	} else if last != ")" && !IsName(last) && !strings.HasSuffix(last, ">") && last != "]" {
		return -1
	}
	// A result's type, or Java's exceptions, may follow the parameters.
	closer := end
	for inType(b.at(closer)) && b.at(closer) != "throws" {
		closer--
	}
	if closer < end && (b.at(closer) == ":" || b.at(closer) == "throws") && b.at(closer-1) == ")" {
		end = closer - 1
	}
	switch {
	case b.at(end) == ")" && isArrow:
		return b.partner[end]
	case isArrow:
		return end
	case b.at(end) != ")" || b.classHeader(brace) >= 0:
		return -1
	}
	opener := b.partner[end]
	switch b.at(opener - 1) {
	case "if", "for", "await", "while", "switch", "catch", "with", "try", "synchronized":
		return -1
	}
	return opener
}

func (b brackets) classHeader(brace int) int {
	for i := brace - 1; inType(b.at(i)) || b.at(i) == ")"; i-- {
		if b.at(i) == ")" {
			i = b.partner[i]
		} else if b.at(i) == "class" && b.at(i-1) != "." {
			return i
		}
	}
	return -1
}
