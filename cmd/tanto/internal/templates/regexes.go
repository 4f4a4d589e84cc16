package templates

import (
	"regexp"
	"slices"
	"strings"
)

var (
	regexQuoter = strings.NewReplacer(".", `\.`, "/", `\/`, "*", `\*`, "+", `\+`, "?", `\?`, "(", `\(`, ")", `\)`, "[", `\[`, "|", `\|`, "$", `\$`, "^", `\^`)
	// regexPart matches an escape, a class, the start of a group, a count or one character.
	regexPart = regexp.MustCompile(`\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|:|<\w+>)|\{\d+,?\d*\}|.`)
	classPart = regexp.MustCompile(`\\.|.-[^\\]|.`)

	otherRegexParts = map[string][]string{
		"*": {"+", "*?", "?"}, "+": {"*", "+?", "?"}, "?": {"*", "+"}, ".": {`\.`, `[\s\S]`, `\S`}, "(": {"(?:"}, "(?:": {"("}, "(?=": {"(?!"}, "(?!": {"(?="},
		`\d`: {`\D`, `\w`}, `\D`: {`\d`}, `\w`: {`\W`, `\d`, `\S`, `[\w-]`}, `\W`: {`\w`, `\s`}, `\s`: {`\S`, " "}, `\S`: {`\s`, `\w`}, " ": {`\s`}, `\n`: {`\r?\n`},
	}
)

// changeRegex edits a regular expression's flags, anchors, quantifiers and classes.
func changeRegex(s *site, n int) {
	if !s.is(n, "regex") {
		return
	}
	text := s.text(n)
	end := strings.LastIndexByte(text, '/')
	if end < 1 {
		return
	}
	pattern, flags := text[1:end], text[end+1:]
	for _, flag := range (weights{{"g", 0.6}, {"i", 0.5}, {"m", 0.15}, {"s", 0.08}, {"u", 0.05}}) {
		if strings.Contains(flags, flag.text) {
			s.rewrite(flag.weight/2, n, text[:end+1]+strings.Replace(flags, flag.text, "", 1))
		} else {
			s.rewrite(flag.weight, n, text[:end+1]+sortedLetters(flags+flag.text))
		}
	}
	anchored := "^" + strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$") + "$"
	for _, other := range []string{"^" + strings.TrimPrefix(pattern, "^"), strings.TrimSuffix(pattern, "$") + "$", anchored} {
		s.rewrite(0.25, n, "/"+other+"/"+flags)
	}
	parts := regexPart.FindAllStringIndex(pattern, -1)
	scale := 1 / max(1, float64(len(parts))/5)
	for _, span := range parts {
		part, start := pattern[span[0]:span[1]], s.Nodes[n].Start+1+span[0]
		offer := func(weight float64, other string) { s.splice(weight*scale, start, start+len(part), other) }
		for i, other := range otherRegexParts[part] {
			offer(0.4/float64(i+1), other)
		}
		if strings.Contains("^$*+?", part) {
			offer(0.3, "")
		} else if len(parts) > 1 && part[0] != '(' && part != ")" {
			offer(0.05, "")
		}
		isRepeated := span[1] < len(pattern) && strings.Contains("*+?{", pattern[span[1]:span[1]+1])
		if !strings.Contains("^$*+?|({", part[:1]) && !isRepeated {
			offer(0.2, part+"+")
			offer(0.12, part+"?")
			offer(0.1, part+"*")
		}
		switch {
		case part == "|" && !strings.Contains(pattern[span[1]:], "|"):
			// A further alternative goes last in its group.
			at := start + 1 + strings.IndexByte(pattern[span[1]:]+")", ')')
			for _, o := range share(0.8, ranked(slices.Concat(s.hints.words, s.hints.numbers))) {
				s.splice(o.weight, at, at, "|"+regexQuoter.Replace(o.code.text))
			}
		case part[0] == '[' && len(part) > 2:
			changeClass(part, s.hints.marks, offer)
		case part[0] == '{' && len(part) > 2:
			changeCount(part, offer)
		}
	}
}

func changeClass(class string, marks []string, offer func(float64, string)) {
	opening := "["
	if class[1] == '^' {
		opening = "[^"
	}
	members := class[len(opening) : len(class)-1]
	offer(0.2, map[string]string{"[": "[^", "[^": "["}[opening]+members+"]")
	for member := range strings.FieldsSeq(`A-Z a-z 0-9 _ \- . \s \r \n \t \\ , ! ? ; : / $ +`) {
		if !strings.Contains(members, member) {
			offer(0.04*float64(len(member)), opening+members+member+"]")
		}
	}
	for _, o := range share(0.8, ranked(marks)) {
		mark := o.code.text
		if strings.Contains(`\]^-/`, mark) {
			mark = `\` + mark
		}
		if !strings.Contains(members, mark) {
			offer(o.weight, opening+members+mark+"]")
		}
	}
	spans := classPart.FindAllStringIndex(members, -1)
	for _, span := range spans {
		offer(0.3/float64(len(spans)), opening+members[:span[0]]+members[span[1]:]+"]")
	}
	offer(0.2, strings.Replace(class, "1-9", "0-9", 1))
	offer(0.1, strings.Replace(class, "0-9", "1-9", 1))
}

func changeCount(count string, offer func(float64, string)) {
	for i := range len(count) {
		if digit := count[i]; '0' < digit && digit <= '9' {
			offer(0.25, count[:i]+string(digit-1)+count[i+1:])
		}
		if digit := count[i]; '0' <= digit && digit < '9' {
			offer(0.25, count[:i]+string(digit+1)+count[i+1:])
		}
	}
	offer(0.15, "+")
	if !strings.Contains(count, ",") {
		offer(0.15, count[:len(count)-1]+",}")
		offer(0.15, "{1,"+count[1:])
	}
}
