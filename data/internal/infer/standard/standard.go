// Package standard lists the members of the standard objects of ECMAScript, the DOM, Node.js and React.
//
// declared.txt explains the notation. A type's entries are parsed when it is first used.
package standard

import (
	_ "embed"
	"strings"
	"sync"
)

var (
	//go:embed declared.txt
	declared string
	//go:embed reflected.txt
	reflected string
)

// Type is a standard type, a module or a set of strings. It is safe for concurrent use.
type Type struct {
	Name string
	Base *Type

	declared  []string // lines of entries
	reflected string

	once    sync.Once
	members map[string]*Member
	names   []string
	open    bool
}

// Member is a property or a method.
type Member struct {
	Type       string   // of a property, or of a method's result; empty if it is unknown
	Method     bool     // the rest is for methods
	Pure       bool     // it has no effect but its result
	Parameters []string // their types; the last repeats if Variadic is set
	Required   int
	Variadic   bool
}

// Parameter is the type of the argument at an index, or empty.
func (m *Member) Parameter(index int) string {
	if index >= len(m.Parameters) && (!m.Variadic || len(m.Parameters) == 0) {
		return ""
	}
	return m.Parameters[min(index, len(m.Parameters)-1)]
}

// Lookup returns the type of a name, or nil.
func Lookup(name string) *Type { return types()[name] }

var types = sync.OnceValue(readTypes)

func readTypes() map[string]*Type {
	all := map[string]*Type{}
	named := func(name string) *Type {
		if all[name] == nil {
			all[name] = &Type{Name: name}
		}
		return all[name]
	}
	var current *Type
	for i, file := range []string{declared, reflected} {
		for line := range strings.Lines(file) {
			if line[0] == '#' || line[0] == '\n' {
				continue
			}
			header, entries, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			if header != "" {
				name, base, derives := strings.Cut(header, "<")
				if current = named(name); derives {
					current.Base = named(base)
				}
			}
			if i == 0 {
				current.declared = append(current.declared, entries)
			} else {
				current.reflected = entries
			}
		}
	}
	return all
}

// Member returns a member of the type or of its base, or nil. A nil type has none.
func (t *Type) Member(name string) *Member {
	if t == nil {
		return nil
	}
	t.once.Do(t.parse)
	return t.members[name]
}

// Names lists the members, the commonest first. Strings have double quotes. The list must not be modified.
// It is complete if the type has no others, apart from those of every object.
func (t *Type) Names() (names []string, complete bool) {
	t.once.Do(t.parse)
	return t.names, !t.open
}

// HoldsStrings reports whether the type is a set of strings, such as the names of events.
func (t *Type) HoldsStrings() bool { return strings.HasPrefix(t.Name, "strings.") }

func (t *Type) parse() {
	t.members = map[string]*Member{}
	for _, line := range t.declared {
		t.addEntries(line)
	}
	if t.Base != nil {
		names, complete := t.Base.Names()
		for _, name := range names {
			t.add(name, t.Base.members[name])
		}
		// A function may be given any member, but the standard constructors are not.
		t.open = t.open || !complete && t.Base.Name != "Function"
	}
	// Reflection comes last, since what declared.txt says of a base type is more exact.
	t.addEntries(t.reflected)
	t.names = t.names[:len(t.names):len(t.names)]
}

func (t *Type) addEntries(line string) {
	for entry := range strings.FieldsSeq(line) {
		if entry == "..." {
			t.open = true
			continue
		}
		names, signature := splitEntry(entry)
		member := parseSignature(signature)
		member.Pure = entry[0] == '!'
		for name := range strings.SplitSeq(names, "|") {
			if t.HoldsStrings() {
				name = `"` + name + `"`
			}
			t.add(name, member)
		}
	}
}

func (t *Type) add(name string, member *Member) {
	if t.members[name] != nil {
		return
	}
	t.members[name] = member
	if name[0] != '@' {
		t.names = append(t.names, name)
	}
}

func splitEntry(entry string) (names, signature string) {
	entry = strings.TrimPrefix(entry, "!")
	for i := range len(entry) {
		if c := entry[i]; c == '(' || c == ':' || c == '/' {
			return entry[:i], entry[i:]
		}
	}
	return entry, ""
}

func parseSignature(signature string) *Member {
	switch {
	case signature == "" || signature[0] == ':':
		return &Member{Type: strings.TrimPrefix(signature, ":")}
	case signature[0] == '/':
		return &Member{Method: true, Required: int(signature[1] - '0'), Variadic: true}
	}
	parameters, result, _ := strings.Cut(signature[1:], ")")
	member := &Member{Method: true, Type: strings.TrimPrefix(result, ":")}
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ',' }) {
		parameter, optional := strings.CutSuffix(parameter, "=")
		parameter, member.Variadic = strings.CutPrefix(parameter, "...")
		member.Parameters = append(member.Parameters, parameter)
		if !optional && !member.Variadic {
			member.Required++
		}
	}
	return member
}
