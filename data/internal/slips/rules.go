package slips

import (
	"cmp"
	"slices"
	"strings"
)

// rule is one way to make a kind of slip.
type rule struct {
	kind string
	// on lists, with spaces between them, the nodes that the rule looks at:
	//
	//	if_statement  nodes of a kind
	//	===           binary expressions, assignments and updates with an operator
	//	sort()        calls of a function or method, with or without new
	//	.length       member expressions with a property
	//	key=          JSX attributes with a name
	on string
	// where, if set, narrows these down. It runs on the whole file, so it must be cheap.
	where func(node) bool
	// slip returns the zero Slip to decline a site.
	slip func(node) Slip
	// confused, if set, is the table of standard names from which it picks.
	confused confusions
	// weight, if set, makes the rule likelier or rarer than the others of its kind.
	weight float64
}

var rules = slices.Concat(asyncRules, callRules, argumentRules, conditionRules, guardRules, boundRules, operatorRules,
	variableRules, propertyRules, methodRules, spellingRules, stringRules, moduleRules, orderRules, statementRules,
	declarationRules, functionRules, collectionRules, valueRules, jsxRules, hookRules, typeRules)

// pattern is a rule with one of the words of its on.
type pattern struct {
	rule   *rule
	weight float64
}

// patternIndex finds the patterns that may apply to a node.
type patternIndex struct{ byKind, byOperator, byCallee, byProperty, byAttribute map[string][]int32 }

var patterns, index = indexRules()

func indexRules() (all []pattern, x patternIndex) {
	x = patternIndex{map[string][]int32{}, map[string][]int32{}, map[string][]int32{}, map[string][]int32{}, map[string][]int32{}}
	for i := range rules {
		r := &rules[i]
		for word := range strings.FieldsSeq(r.on) {
			table := x.byKind
			switch {
			case strings.HasSuffix(word, "()"):
				table, word = x.byCallee, strings.TrimSuffix(word, "()")
			case word[0] == '.':
				table, word = x.byProperty, word[1:]
			case !isWordByte(word[0]) || word == "in" || word == "instanceof":
				table = x.byOperator
			case strings.HasSuffix(word, "="):
				table, word = x.byAttribute, strings.TrimSuffix(word, "=")
			}
			table[word] = append(table[word], int32(len(all)))
			all = append(all, pattern{r, weights[r.kind].draw * cmp.Or(r.weight, 1)})
		}
	}
	return all, x
}

func (in *Injector) findSites() []site {
	found := make([]site, 0, len(in.nodes))
	try := func(candidates []int32, n node) {
		for _, p := range candidates {
			if where := patterns[p].rule.where; where == nil || where(n) {
				found = append(found, site{p, int32(n.i)})
			}
		}
	}
	for i := 0; i < len(in.nodes); i++ {
		n := node{in, i}
		switch n.kind() {
		case "error", "ambient_declaration":
			i = n.end() - 1
			continue
		case "operator":
			if parent := n.parent(); !parent.is(unary) {
				try(index.byOperator[n.value()], parent)
			}
			continue
		case call, construction:
			try(index.byCallee[n.name()], n)
		case member:
			try(index.byProperty[n.name()], n)
		case "jsx_attribute":
			try(index.byAttribute[n.first().value()], n)
		}
		try(index.byKind[n.kind()], n)
	}
	return found
}

// confusions maps what is right to what people write in its place.
type confusions map[string][]string

// parseConfusions reads entries such as "map: forEach filter", which end in a semicolon or a line end.
// An entry with no colon, such as "min max", lists words that are all mistaken for each other.
func parseConfusions(table string) confusions {
	c := confusions{}
	for entry := range strings.FieldsFuncSeq(table, func(r rune) bool { return r == ';' || r == '\n' }) {
		right, wrong, directed := strings.Cut(entry, ": ")
		if !directed {
			wrong = right
		}
		for word := range strings.FieldsSeq(right) {
			for other := range strings.FieldsSeq(wrong) {
				if other != word {
					c[word] = append(c[word], other)
				}
			}
		}
	}
	return c
}

// on lists the right words for a rule's on, each between a prefix and a suffix.
func (c confusions) on(prefix, suffix string) string {
	words := make([]string, 0, len(c))
	for word := range c {
		words = append(words, prefix+word+suffix)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// wordSet returns a test for membership among words with spaces between them.
func wordSet(words string) func(string) bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return func(word string) bool { return set[word] }
}
