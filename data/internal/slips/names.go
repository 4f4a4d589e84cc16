package slips

import "strings"

var opposites = parseConfusions(`x y; width height; left right; top bottom; min max; start end; first last; row col; rows cols; row column; rows columns; prev next; previous next
	old new; from to; source target; src dest; src dst; lo hi; low high; a b; i j; key value; keys values; req res; request response; resolve reject; lat lng; lat lon
	latitude longitude; head tail; open close; show hide; add remove; enable disable; start stop; input output; read write; encode decode; parent child; before after
	dx dy; w h; inner outer; success error; up down; push pop; lock unlock; increment decrement; sender receiver; login logout; get set; 1 2`)

// firstWord and lastWord are those of a name in camel case. A digit at the end is a word.
func firstWord(name string) string {
	i := min(1, len(name))
	for i < len(name) && isLower(name[i]) {
		i++
	}
	return name[:i]
}

func lastWord(name string) string {
	i := len(name) - 1
	for i > 0 && isLower(name[i]) {
		i--
	}
	return name[max(i, 0):]
}

// oppositeEndings is opposites as the last words of names have them.
var oppositeEndings = func() confusions {
	endings := confusions{}
	for word, others := range opposites {
		for _, other := range others {
			endings[upperFirst(word)] = append(endings[upperFirst(word)], upperFirst(other))
		}
	}
	return endings
}()

func hasOpposite(name string) bool {
	first := firstWord(name)
	return opposites[first] != nil || len(first) < len(name) && oppositeEndings[lastWord(name)] != nil
}

// opposite is the name of a leaf with its first or last word reversed, such as maxWidth or minHeight for minWidth.
func opposite(leaf node) string {
	name := leaf.value()
	first, last := firstWord(name), lastWord(name)
	if others := oppositeEndings[last]; others != nil && (opposites[first] == nil || leaf.chance(0.5)) {
		return strings.TrimSuffix(name, last) + leaf.pick(others...)
	}
	return leaf.pick(opposites[first]...) + name[len(first):]
}

var verbSynonyms = parseConfusions("get fetch load find; create make build; remove delete; update set; handle on; is has; calculate compute calc; init initialize; save store; check validate; parse read; format render")

// nearName is a name as someone half remembers it: with the wrong number, a word less, or another verb.
func nearName(leaf node) string {
	name := leaf.value()
	first, last := firstWord(name), lastWord(name)
	compound := len(first) < len(name) && isCapitalized(last) && len(last) > 1 && isLower(name[0])
	switch {
	case len(name) > 1 && name[0] == '_':
		return name[1:]
	case compound && verbSynonyms[first] != nil && leaf.chance(0.4):
		return leaf.pick(verbSynonyms[first]...) + name[len(first):]
	case compound && leaf.chance(0.5):
		return leaf.pick(strings.TrimSuffix(name, last), lowerFirst(name[len(first):]))
	case len(last) < 3 || !isLower(name[len(name)-1]) || strings.HasSuffix(name, "ss") || strings.HasSuffix(name, "ed") || strings.HasSuffix(name, "ing"):
		return ""
	case strings.HasSuffix(name, "ies"):
		return strings.TrimSuffix(name, "ies") + "y"
	case strings.HasSuffix(name, "s"):
		return strings.TrimSuffix(name, "s")
	case leaf.chance(0.5):
		return name + "s"
	}
	return ""
}
