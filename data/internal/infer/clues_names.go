package infer

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
	"github.com/tanto-repair/tanto/slicer"
)

// memberClues judges a leaf that names a property, a key, an attribute or an import.
func (f *File) memberClues(s *clueSet, leaf int) {
	name, p := f.name(leaf), f.parent(leaf)
	if f.kind(p) == "import_clause" {
		f.defaultImportClues(s, leaf)
	}
	if f.isTag(leaf) && !f.tree.NamesVariable(leaf) && name != "" && standard.Lookup("strings.tag").Member(`"`+name+`"`) == nil {
		s.addIf(NamedLikeUnread, f.isUnreadAt(strings.ToUpper(name[:1])+name[1:], leaf))
	}
	owner := f.ownerOfName(leaf)
	if owner == nil {
		if f.kind(p) == "method_definition" {
			names, _ := f.Names(leaf)
			s.addIf(NearMember, !slices.Contains(names, name) && resemblesAny(name, names))
		}
		return
	}
	isAttribute := f.kind(p) == "jsx_attribute"
	s.addIf(NamedLikeUnread, f.kind(leaf) == "property_identifier" && (f.kind(p) == "pair" || f.kind(p) == "member_expression") && f.isUnreadAt(name, leaf))
	if f.hasMember(owner, name) {
		s.add(KnownMember)
		return
	} else if standard.Lookup("Object").Member(name) != nil || isAttribute && (name == "key" || name == "ref" || strings.Contains(name, "-")) {
		s.add(StandardName)
		return
	}
	isStandard := standard.Has(name)
	s.addIf(StandardName, isStandard)
	isAccessed := f.kind(p) == "member_expression"
	s.addIf(NearStandard, !isStandard && isAccessed && len(f.properties(name)) == 1 && f.isNearStandard(name))
	if isAttribute {
		// A component's props mostly follow the attributes of tags.
		attributes, _ := standard.Lookup("jsx.attributes").Names()
		s.addIf(NearStandard, name == "class" || name == "for" || slices.ContainsFunc(attributes, func(a string) bool { return a != name && strings.EqualFold(a, name) }))
	}
	names, complete := f.membersOf(owner)
	if len(names) == 0 {
		return
	}
	// A member that the file assigns or tests for may have been added.
	complete = complete && !(isAccessed && (f.rolesOf(p)|f.usageOfName(p).some)&assigned != 0)
	complete = complete && (owner.class != Module || f.listsAllExports(owner, name))
	s.addIf(NotExported, complete && owner.class == Module)
	s.addIf(UnknownMember, complete && owner.class != Module)
	s.addIf(UnlistedMember, !complete)
	s.addIf(NearMember, resemblesAny(name, names))
	s.addIf(MemberOfOtherType, (complete || owner.open && owner.class != Element) && isStandard && owner.node == 0)
}

func resemblesAny(name string, names []string) bool {
	return slices.ContainsFunc(names[:min(len(names), 4*maxScan)], func(other string) bool { return standard.Resembles(name, other) })
}

func (f *File) isNearStandard(name string) bool {
	return len(name) > 2 && remember(&f.misspelt, name, func() bool { return standard.IsMisspelt(name) })
}

func (f *File) defaultImportClues(s *clueSet, leaf int) {
	module := f.module(f.importSource(leaf))
	if _, complete := f.membersOf(module); !f.hasMember(module, "default") {
		s.addIf(NoDefaultExport, complete && module.node != 0)
		s.addIf(DefaultNamedLikeExport, f.hasMember(module, f.text(leaf)))
	}
}

func (f *File) stringClues(s *clueSet, leaf int) {
	text := f.text(leaf)
	if _, rest, opens := strings.Cut(text, "${"); opens && strings.Contains(rest, "}") {
		s.add(TemplateInQuotes)
	}
	if f.field(leaf) == "key" {
		s.addIf(Repeated, f.repeatsKey(leaf))
		return
	}
	s.addIf(NamedLikeUnread, f.field(leaf) != "source" && f.isUnreadAt(f.name(leaf), leaf))
	names, complete := f.stringsFor(leaf)
	if slices.Contains(names, text) {
		s.add(KnownString)
		return
	}
	s.addIf(UnknownString, complete)
	s.addIf(NearString, len(text) > len(`"ab"`) && resemblesAny(text, names))
}

func (f *File) undeclaredClues(s *clueSet, leaf int) {
	name := f.text(leaf)
	if slicer.IsGlobal(name, f.kind(leaf) == "type_identifier") || standard.Lookup("global").Member(name) != nil {
		s.add(StandardName)
		return
	}
	// The names before a dot in a type are namespaces, and typeof is how code asks whether a global is there.
	if f.kind(f.parent(leaf)) == "nested_type_identifier" || f.operator(f.parent(leaf)) == "typeof" || f.isListedGlobal(name) {
		return
	}
	s.add(Undeclared)
	s.addIf(UndeclaredOnce, len(f.tree.Uses(leaf)) == 1)
	s.addIf(LacksThis, f.hasMember(f.this(leaf), name))
	s.addIf(NearStandard, len(f.tree.Uses(leaf)) == 1 && !standard.Has(name) && f.isNearStandard(name))
}

// isListedGlobal reports whether a linter's /* global a, b */ comment near the top of the file has a name.
func (f *File) isListedGlobal(name string) bool {
	_, rest, _ := bytes.Cut(f.tree.Source[:min(len(f.tree.Source), 2048)], []byte("/* global"))
	list, _, _ := bytes.Cut(rest, []byte("*/"))
	for word := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r <= ' ' || r == ',' || r == ':' }) {
		if string(word) == name {
			return true
		}
	}
	return false
}

// repeatsKey reports whether an earlier member of the same object or class, or attribute of the same tag, has a leaf's name.
func (f *File) repeatsKey(leaf int) bool {
	member := f.parent(leaf)
	switch f.kind(member) {
	case "object":
		member = leaf
	case "pair", "jsx_attribute":
	case "method_definition":
		if f.field(f.first(member)) == "modifier" && f.text(f.first(member)) != "async" {
			return false
		}
	default:
		return false
	}
	for i, other := 0, f.previous(member); other != none && i < maxOccurrences; i, other = i+1, f.previous(other) {
		if f.kind(other) == f.kind(member) && f.name(f.memberName(other)) == f.name(leaf) && !f.hasKeyword(other, "static") {
			return true
		}
	}
	return false
}
