package templates

import (
	"strings"
	"unicode"
)

// changeString edits a string, or the text of a template literal.
func changeString(s *site, n int) {
	if !s.is(n, "string", "template_text") || s.Nodes[n].Stop-s.Nodes[n].Start > 200 {
		return
	}
	old, quote := s.text(n), ""
	if s.is(n, "string") {
		quote = old[:1]
		old = strings.ReplaceAll(strings.TrimSuffix(old[1:], quote), `\`+quote, quote)
	}
	offer := func(weight float64, content string) { s.rewriteToken(weight, n, quote+escaped(content, quote)+quote) }
	for _, d := range s.hints.differences {
		switch {
		case d.from == "":
			offer(0.1, old+d.to)
			offer(0.1, d.to+old)
		case strings.Contains(old, d.from):
			offer(0.5*float64(min(len(d.from), 4)), strings.Replace(old, d.from, d.to, 1))
		}
	}
	for _, o := range ranked(s.hints.strings) {
		offer(0.15*o.weight*likeness(old, o.code.text), o.code.text)
	}
	if quote != "" {
		s.replaceByAny(0.6, n, weighed(s.leavesNear(n, "string"), func(i ingredient) float64 { return likeness(old, strings.Trim(i.code.text, `'"`)) }))
		if strings.Contains(old, "${") {
			s.rewrite(3, n, "`"+old+"`")
		}
		if old == "" {
			replaceByEmpty(s, 0.15, n)
		} else if strings.Trim(old, "0123456789") == "" {
			s.rewrite(0.3, n, old)
		}
	}
	if s.operator(s.child(s.parent(n), "left")) == "typeof" {
		for name := range strings.FieldsSeq("string number boolean object function undefined") {
			offer(0.15*likeness(old, name), name)
		}
	}
	separator := 0.03
	if !strings.ContainsFunc(old, unicode.IsLetter) && len(old) <= 2 {
		separator = 0.3
	}
	for _, o := range (weights{{"", 1.5}, {" ", 1.5}, {",", 0.5}, {", ", 0.4}, {"-", 0.3}, {".", 0.3}, {"_", 0.15}, {"/", 0.15}, {`\n`, 0.15}, {"0", 0.15}, {"1", 0.1}}) {
		offer(separator*o.weight, o.text)
	}
	if call := s.parent(s.parent(n)); old == " " && s.calleeName(call) == "split" {
		s.rewrite(0.2, n, `/\s+/`)
	} else if s.calleeName(call) == "replace" && n == s.parent(n)+1 && quote != "" && old != "" {
		s.rewrite(0.5, n, "/"+regexQuoter.Replace(old)+"/g")
	}
	offer(0.12, strings.ToLower(old))
	offer(0.1, strings.ToUpper(old))
	offer(0.1, strings.TrimSpace(old))
	offer(0.06, old+" ")
	offer(0.04, " "+old)
	changeCharacters(old, offer)
}

// changeCharacters is for a string that is one character, or a set of them.
func changeCharacters(old string, offer func(float64, string)) {
	characters := []rune(old)
	if len(characters) == 0 || len(characters) > 30 || strings.Contains(old, `\`) {
		return
	}
	if len(characters) == 1 {
		const pairs = "()[]{}<>+-azAZ09"
		if i := strings.Index(pairs, old); i >= 0 {
			offer(0.4, string(pairs[i^1]))
		}
		offer(0.08, string(characters[0]+1))
		offer(0.08, string(characters[0]-1))
		return
	}
	for i := range characters {
		offer(0.15/float64(len(characters)), string(characters[:i])+string(characters[i+1:]))
	}
	if strings.Contains(old, " ") {
		return
	}
	for _, otherCase := range []string{strings.ToUpper(old), strings.ToLower(old)} {
		if otherCase != old {
			offer(0.06, old+otherCase)
		}
	}
	// A set of characters, as given to includes, may lack any one.
	for _, missing := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" {
		if last := characters[len(characters)-1]; !strings.ContainsRune(old, missing) && unicode.IsDigit(last) == unicode.IsDigit(missing) && unicode.IsUpper(last) == unicode.IsUpper(missing) {
			offer(0.006, old+string(missing))
		}
	}
}

// escaped puts a backslash before each bare quote.
func escaped(content, quote string) string {
	if quote == "" {
		quote = "`"
	}
	return strings.ReplaceAll(strings.ReplaceAll(content, `\`+quote, quote), quote, `\`+quote)
}

// hintedStrings are those of the failing output, as literals.
func (f *File) hintedStrings() []option {
	options := ranked(f.hints.strings)
	for i, o := range options {
		options[i].code = code{f.style.quote + escaped(o.code.text, f.style.quote) + f.style.quote, primary}
	}
	return options
}
