package slips

import "strings"

var spellingRules = []rule{
	{kind: "misspelt-variable", on: identifier, where: func(n node) bool { return len(n.value()) > 3 && n.isReference() }, slip: func(n node) Slip { return misspell(n, typo) }},
	{kind: "misspelt-property", on: member, where: func(n node) bool { return len(n.name()) > 3 && n.field() != "name" }, slip: func(n node) Slip { return misspell(n.nameLeaf(), typo) }},
	{kind: "misspelt-property", on: ".length", weight: 0.5, slip: func(n node) Slip { return n.nameLeaf().replace(n.pick("lenght", "lenght", "lengh", "legnth", "lenth")) }},
	{kind: "wrong-case", on: identifier, where: func(n node) bool { return len(n.value()) > 2 && n.isReference() }, slip: func(n node) Slip { return misspell(n, wrongCase) }},
	{kind: "wrong-case", on: member, where: func(n node) bool { return len(firstWord(n.name())) < len(n.name()) && n.field() != "name" }, weight: 1.5,
		slip: func(n node) Slip { return misspell(n.nameLeaf(), wrongCase) }},
	// The one place that defines a name, while its uses have it right.
	{kind: "misspelt-definition", on: "pair pair_pattern " + method + " field_definition jsx_attribute property_signature", slip: func(n node) Slip {
		name := declaredName(n)
		if !name.is(property) || len(name.value()) < 4 {
			return Slip{}
		}
		return misspell(name, anyMisspelling)
	}},
	{kind: "misspelt-definition", on: declarator + " function_declaration", weight: 0.4, slip: func(n node) Slip {
		if name := n.child("name"); len(name.value()) > 3 && len(name.uses()) > 1 {
			return name.rename(anyMisspelling(name, name.value()))
		}
		return Slip{}
	}},
	{kind: "misspelt-definition", on: method, where: func(n node) bool {
		name := n.child("name").value()
		return name == "constructor" || strings.HasPrefix(name, "component")
	},
		slip: func(n node) Slip { name := n.child("name"); return name.rename(anyMisspelling(name, name.value())) }},
}

func misspell(leaf node, how func(node, string) string) Slip {
	if !isName(leaf.value()) || !leaf.isGuessable() {
		return Slip{}
	}
	return leaf.rename(how(leaf, leaf.value()))
}

func anyMisspelling(n node, word string) string {
	if n.chance(0.3) {
		return wrongCase(n, word)
	}
	return typo(n, word)
}

// Pairs of what is right and what is often written.
var spellingErrors = [][2]string{{"ei", "ie"}, {"ie", "ei"}, {"th", "ht"}, {"ght", "gth"}, {"ance", "ence"}, {"ence", "ance"}, {"ent", "ant"}, {"ator", "ater"}, {"able", "ible"},
	{"ss", "s"}, {"ll", "l"}, {"rr", "r"}, {"cc", "c"}, {"dd", "d"}, {"mm", "m"}, {"tt", "t"}, {"pp", "p"}, {"ff", "f"}, {"nse", "nce"}, {"olor", "olour"}, {"ize", "ise"}, {"ara", "era"}, {"ener", "ner"}, {"ue", "eu"}}

var keyNeighbours = parseConfusions("a: s e; b: v n; c: x v; d: s f; e: r w a i; f: d g; g: f h; h: g j; i: o u e; k: l j; l: k; m: n; n: m b; o: i p a; p: o; r: e t; s: a d; t: r y; u: i y; v: b c; w: e; y: t u")

// typo drops, swaps, doubles or mistypes a letter other than the first.
func typo(n node, word string) string {
	random := n.in.random
	if len(word) < 3 {
		return word
	}
	for range 4 {
		if e := spellingErrors[random.IntN(len(spellingErrors))]; strings.Contains(word[1:], e[0]) {
			return word[:1] + strings.Replace(word[1:], e[0], e[1], 1)
		}
	}
	i := 1 + random.IntN(len(word)-1)
	if !isLower(word[i]) && !(isUpper(word[i]) && isUpper(word[i-1])) {
		return word
	}
	switch p := random.Float64(); {
	case p < 0.4 && i+1 < len(word) && isLower(word[i+1]):
		return word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:]
	case p < 0.8:
		return word[:i] + word[i+1:]
	case p < 0.9:
		return word[:i+1] + word[i:]
	}
	return word[:i] + n.pick(keyNeighbours[word[i:i+1]]...) + word[i+1:]
}

// wrongCase changes the case of the first letter or of an inner word, or writes the name in another convention.
func wrongCase(n node, word string) string {
	var capitals []int
	for i := 1; i < len(word); i++ {
		if isUpper(word[i]) && isLower(word[i-1]) {
			capitals = append(capitals, i)
		}
	}
	if len(capitals) == 0 || n.chance(0.1) {
		before, after, snake := strings.Cut(word, "_")
		switch {
		case word == strings.ToUpper(word):
			return n.pick(strings.ToLower(word), upperFirst(strings.ToLower(word)))
		case snake && before != "" && after != "":
			return before + upperFirst(after)
		case isUpper(word[0]):
			return lowerFirst(word)
		case n.chance(0.3):
			return upperFirst(word)
		}
		return word
	}
	i := capitals[n.in.random.IntN(len(capitals))]
	head, tail := word[:i], word[i:]
	switch {
	case len(tail) > 1 && tail == strings.ToUpper(tail):
		return head + upperFirst(strings.ToLower(tail))
	case isAcronym(tail) && n.chance(0.6):
		return head + strings.ToUpper(tail)
	case len(capitals) == 1 && isLower(word[0]) && n.chance(0.1):
		return head + "_" + lowerFirst(tail)
	}
	return head + lowerFirst(tail)
}

var isAcronym = wordSet("Id Url Html Json Api Uri")
