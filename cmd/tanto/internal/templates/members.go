package templates

import (
	"slices"
	"strings"
)

// relatedNames are groups of built-in names that people mistake for each other. A name in several groups has the relatives of each.
var relatedNames = func() (groups [][]string) {
	for group := range strings.SplitSeq(`min max, floor ceil round trunc, abs sign sqrt floor, sqrt cbrt log exp, log log2 log10, sin cos tan, pow max min,
		push unshift, pop shift, push concat, push add, slice splice, slice substring substr, sort reverse, some every, map filter forEach, map flatMap,
		find filter findIndex some, find findLast, findIndex findLastIndex, reduce reduceRight, indexOf lastIndexOf, indexOf includes search, indexOf findIndex,
		startsWith endsWith includes, includes has, toLowerCase toUpperCase, trim trimStart trimEnd, padStart padEnd, replace replaceAll,
		charAt charCodeAt, charCodeAt codePointAt, fromCharCode fromCodePoint, split join, test exec, match matchAll, toFixed toPrecision toString,
		keys values entries, length size, get has, set add, add delete has, parse stringify, isInteger isFinite isNaN isSafeInteger,
		parseInt parseFloat Number, Number String Boolean, Map Set, Map WeakMap, Set WeakSet, Error TypeError RangeError SyntaxError,
		MAX_VALUE MIN_VALUE, MAX_SAFE_INTEGER MIN_SAFE_INTEGER, POSITIVE_INFINITY NEGATIVE_INFINITY, call apply bind, then catch finally,
		resolve reject, all allSettled race any, on once off, setTimeout setInterval, clearTimeout clearInterval,
		encodeURI encodeURIComponent, decodeURI decodeURIComponent, getDate getDay, getDate getUTCDate, getMonth getUTCMonth, getHours getUTCHours,
		getFullYear getUTCFullYear getYear, join resolve, dirname basename extname, left right, start end, first last, next prev, width height, x y`, ",") {
		groups = append(groups, strings.Fields(group))
	}
	return groups
}()

// builtInByLetters finds the name that was typed with its letters swapped or in the wrong case. Short names share their letters by chance.
var builtInByLetters = func() map[string]string {
	names := map[string]string{}
	for _, name := range slices.Concat(relatedNames...) {
		if len(name) > 4 {
			names[sortedLetters(name)] = name
		}
	}
	return names
}()

func sortedLetters(name string) string {
	letters := []byte(strings.ToLower(name))
	slices.Sort(letters)
	return string(letters)
}

// changeMember puts another name in place of a property, a method or a built-in function.
func changeMember(s *site, n int) {
	isProperty := s.is(n, "property_identifier", "private_property_identifier")
	if !isProperty && !(s.is(n, "identifier") && s.Declaration(n) == none) {
		return
	}
	name, isBuiltIn := s.text(n), false
	blame := s.hints.blame(name)
	for _, group := range relatedNames {
		if !slices.Contains(group, name) {
			continue
		}
		isBuiltIn = true
		for _, other := range group {
			weight := 1 / float64(len(group))
			if name == "length" && blame == 1 {
				weight *= 0.1
			}
			s.rewriteToken(1.4*weight*blame, n, other)
		}
	}
	if meant, found := builtInByLetters[sortedLetters(name)]; found && !isBuiltIn {
		s.rewriteToken(2*blame, n, meant)
	}
	if !isProperty {
		return
	}
	total := 0.9
	if isBuiltIn {
		total = 0.15
	}
	if s.field(n) != "property" {
		total *= 0.4
	}
	for _, o := range share(total*blame, otherMembers(s, n)) {
		s.rewriteToken(o.weight, n, o.code.text)
	}
}

func otherMembers(s *site, n int) []option {
	name, member := s.text(n), s.parent(n)
	object, isCalled := s.text(s.child(member, "object")), s.field(member) == "callee"
	var found []ingredient
	offer := func(other string, weight float64) {
		if other != name {
			found = append(found, ingredient{option: option{atom(other), weight * likeness(name, other)}})
		}
	}
	first, end := s.near(n)
	for other := first; other < end; other++ {
		if !s.is(other, s.kind(n), "shorthand_property_identifier", "shorthand_property_identifier_pattern") {
			continue
		}
		weight, holder := 0.2*s.nearness(n, other), s.parent(other)
		if object != "" && s.text(s.child(holder, "object")) == object || object == "this" && s.is(s.parent(holder), "class_body") {
			weight = 0.3 + 4*weight
		}
		if isCalled != (s.field(holder) == "callee" || s.is(holder, "method_definition")) {
			weight *= 0.15
		}
		offer(s.text(other), weight)
	}
	for _, o := range ranked(s.hints.names) {
		offer(o.code.text, o.weight/2)
	}
	for _, group := range relatedNames {
		for _, other := range group {
			if likeness(name, other) > 2.2 {
				offer(other, 0.05)
			}
		}
	}
	return weighed(nearest(found), func(ingredient) float64 { return 1 })
}
