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

// projectCounts counts the projects that use each key. The uses must come project by project.
type projectCounts map[string]*tally

type tally struct {
	projects, uses int
	last           int32
}

// add copies a new key, which may be part of a whole source.
func (c projectCounts) add(key string, project int32) {
	t := c[key]
	if t == nil {
		t = &tally{}
		c[strings.Clone(key)] = t
	}
	t.uses++
	if t.last != project || t.projects == 0 {
		t.projects, t.last = t.projects+1, project
	}
}

// commonest lists the keys that enough projects use.
func (c projectCounts) commonest(projects, limit int) []string {
	maps.DeleteFunc(c, func(_ string, t *tally) bool { return t.projects < projects })
	keys := slices.SortedFunc(maps.Keys(c), func(a, b string) int {
		return cmp.Or(c[b].projects-c[a].projects, c[b].uses-c[a].uses, strings.Compare(a, b))
	})
	return keys[:min(limit, len(keys))]
}

func isPiece(text string) bool {
	return text != "" && len(text) <= longestPiece && utf8.ValidString(text) && !strings.Contains(text, " ")
}

// learn builds the vocabulary of some records, with at most so many words. It takes a number for each one's
// project, in the order of the projects' names. With fewer than three projects, a word must be in each.
func learn(projects []int32, read func(i int) (*record, error), words int) (*Vocabulary, error) {
	order := make([]int32, len(projects))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(projects[a], projects[b]) })
	wordCounts, typeCounts, changeCounts, projectCount := projectCounts{}, projectCounts{}, projectCounts{}, 0
	for i, index := range order {
		r, err := read(int(index))
		if err != nil {
			return nil, err
		}
		project := projects[index]
		projectCount = int(project) + 1
		for _, c := range r.changes() {
			if isPiece(c.old) && isPiece(c.new) {
				changeCounts.add(c.old+"\x00"+c.new, project) // these sort by the old text first
			}
		}
		if i%(len(order)/wordSample+1) == 0 {
			for text := r.text; text != ""; {
				var word string
				word, text = cutSegment(text)
				if len(word) > 1 && isPiece(word) {
					wordCounts.add(lower(word), project)
				}
			}
		}
		if i%(len(order)/typeSample+1) == 0 {
			countTypes(typeCounts, r, project)
		}
	}
	lists := vocabularyLists{types: typeCounts.commonest(1, maxTypes), words: wordCounts.commonest(min(fewestProjects, projectCount), words)}
	for _, key := range changeCounts.commonest(fewestProjects, mostReplacements) {
		old, new, _ := strings.Cut(key, "\x00")
		lists.replacements = append(lists.replacements, replacement{change{old, new}, changeCounts[key].projects})
	}
	v := &Vocabulary{}
	v.set(lists)
	return v, nil
}

// countTypes also counts the types that moves write, which no node has.
func countTypes(types projectCounts, r *record, project int32) {
	source, err := data.ParseSource(r.language, []byte(r.text))
	if err != nil {
		return
	}
	for n, node := range source.Tree.Nodes {
		types.add(source.Type(n), project)
		if node.Field != "" {
			types.add("@"+node.Field, project)
		}
		if node.End > n+1 || node.Value == "" {
			types.add(node.Kind, project)
		}
	}
}

// change is a text and what replaced it.
type change struct{ old, new string }

// changes widens a fix to the whole name or operator, and to whole words. It needs no parse.
func (r *record) changes() (changes [2]change) {
	start, end := r.fix.Start, r.fix.End
	touched := r.text[start:end] + r.fix.Text
	if touched == "" {
		return changes
	}
	isOperator := func(b byte) bool { return strings.IndexByte("=!<>&|+-*?", b) >= 0 }
	belongs := func(b byte) bool { return classOf(b) <= digit || b == '_' || b == '$' }
	if isOperator(touched[0]) {
		belongs = isOperator
	}
	for start > 0 && belongs(r.text[start-1]) {
		start--
	}
	for end < len(r.text) && belongs(r.text[end]) {
		end++
	}
	whole := change{r.text[start:end], r.text[start:r.fix.Start] + r.fix.Text + r.text[r.fix.End:end]}
	if slices.ContainsFunc([]byte(touched), func(b byte) bool { return !belongs(b) }) {
		return changes
	}
	before, after := split(whole.old), split(whole.new)
	prefix, suffix := commonEnds(before, after)
	changes[0] = whole
	if len(before) == prefix+suffix+1 && len(after) == len(before) && isWord(before[prefix]) {
		if word := (change{lower(before[prefix]), lower(after[prefix])}); word != whole && word.old != word.new {
			changes[1] = word
		}
	}
	return changes
}
