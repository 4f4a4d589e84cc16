package features

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data"
)

const (
	// What fewer projects use is left out, so that a model holds nothing private to one.
	fewestProjects = 3
	// Nor does it hold anything longer than this.
	longestPiece = 20

	mostReplacements = 6000
	// Words and types are counted in an even sample of the sources.
	wordSample, typeSample = 12000, 400
)

// census counts the projects that use each key. Sightings must come project by project.
type census[K comparable] map[K]*tally

type tally struct {
	projects, sightings int
	last                string
}

func (c census[K]) see(key K, project string) {
	t := c[key]
	if t == nil {
		t = &tally{}
		c[key] = t
	}
	if t.sightings++; t.last != project || t.projects == 0 {
		t.projects, t.last = t.projects+1, project
	}
}

// commonest lists the keys that enough projects use.
func (c census[K]) commonest(projects, limit int, order func(a, b K) int) []K {
	maps.DeleteFunc(c, func(_ K, t *tally) bool { return t.projects < projects })
	keys := slices.SortedFunc(maps.Keys(c), func(a, b K) int {
		return cmp.Or(c[b].projects-c[a].projects, c[b].sightings-c[a].sightings, order(a, b))
	})
	return keys[:min(limit, len(keys))]
}

func isPiece(text string) bool {
	return text != "" && len(text) <= longestPiece && utf8.ValidString(text) && !strings.Contains(text, " ")
}

// Learn builds the vocabulary of some training material, with at most so many words. Material that
// names no project counts as one. With fewer than three in all, a word must be in each.
func Learn(material []Material, words int) *Vocabulary {
	material = slices.Clone(material)
	slices.SortStableFunc(material, func(a, b Material) int { return strings.Compare(a.Project, b.Project) })
	projects, wordCensus, typeCensus, changeCensus := census[string]{}, census[string]{}, census[string]{}, census[change]{}
	for i, m := range material {
		projects.see(m.Project, m.Project)
		for _, c := range m.changes() {
			if isPiece(c.old) && isPiece(c.new) {
				changeCensus.see(c, m.Project)
			}
		}
		if i%(len(material)/wordSample+1) == 0 {
			for text := m.Text; text != ""; {
				var word string
				if word, text = cutSegment(text); len(word) > 1 && isPiece(word) {
					wordCensus.see(lower(word), m.Project)
				}
			}
		}
		if i%(len(material)/typeSample+1) == 0 {
			countTypes(typeCensus, m)
		}
	}
	enough := min(fewestProjects, len(projects))
	lists := vocabularyLists{
		Types: typeCensus.commonest(1, maxTypes, strings.Compare),
		Words: wordCensus.commonest(enough, words, strings.Compare),
	}
	byText := func(a, b change) int { return cmp.Or(strings.Compare(a.old, b.old), strings.Compare(a.new, b.new)) }
	for _, c := range changeCensus.commonest(fewestProjects, mostReplacements, byText) {
		lists.Replacements = append(lists.Replacements, Replacement{c.old, c.new, changeCensus[c].projects})
	}
	return newVocabulary(lists)
}

// countTypes also counts the types that moves write, which no node has.
func countTypes(types census[string], m Material) {
	source, err := data.ParseSource(m.Language, []byte(m.Text))
	if err != nil {
		return
	}
	for n, node := range source.Tree.Nodes {
		types.see(source.Type(n), m.Project)
		if node.Field != "" {
			types.see("@"+node.Field, m.Project)
		}
		if node.End > n+1 || node.Value == "" {
			types.see(node.Kind, m.Project)
		}
	}
}

// change is a text and what replaced it.
type change struct{ old, new string }

// changes widens a fix to the whole name or operator, and to whole words. It needs no parse.
func (m Material) changes() (changes [2]change) {
	start, end := m.Fix.Start, m.Fix.End
	touched := m.Text[start:end] + m.Fix.Text
	if touched == "" {
		return changes
	}
	isOperator := func(b byte) bool { return strings.IndexByte("=!<>&|+-*?", b) >= 0 }
	belongs := func(b byte) bool { return classOf(b) <= digit || b == '_' || b == '$' }
	if isOperator(touched[0]) {
		belongs = isOperator
	}
	for start > 0 && belongs(m.Text[start-1]) {
		start--
	}
	for end < len(m.Text) && belongs(m.Text[end]) {
		end++
	}
	whole := change{m.Text[start:end], m.Text[start:m.Fix.Start] + m.Fix.Text + m.Text[m.Fix.End:end]}
	if slices.ContainsFunc([]byte(touched), func(b byte) bool { return !belongs(b) }) {
		return changes
	}
	before, after := split(whole.old), split(whole.new)
	prefix, suffix := shared(before, after)
	if changes[0] = whole; len(before) == prefix+suffix+1 && len(after) == len(before) && isWord(before[prefix]) {
		if word := (change{lower(before[prefix]), lower(after[prefix])}); word != whole && word.old != word.new {
			changes[1] = word
		}
	}
	return changes
}
