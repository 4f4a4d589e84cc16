package infer

// Imports lists the leaves that take a name from a module whose exports are all known: those whose name the module
// has, and those whose name it lacks. It reads import and export statements, and top-level destructuring of a require.
func (f *File) Imports() (found, missing []int) {
	read := func(list int) {
		for leaf := list; leaf < f.nodes[list].End; leaf++ {
			if f.text(leaf) == "" {
				continue
			}
			switch module, name := f.ownerOfName(leaf), f.name(leaf); {
			case module == nil || !f.listsAllExports(module, name):
			case f.hasMember(module, name):
				found = append(found, leaf)
			case name != "default": // that of a CommonJS module is not among its names
				missing = append(missing, leaf)
			}
		}
	}
	for statement := range f.children(0) {
		if f.child(statement, "source") != none {
			read(statement)
			continue
		}
		for declarator := range f.children(statement) {
			if f.kind(declarator) == "variable_declarator" && f.kind(f.first(declarator)) == "object_pattern" {
				read(f.first(declarator))
			}
		}
	}
	return found, missing
}

// listsAllExports reports whether v is a module that surely lacks the name if its list does.
func (f *File) listsAllExports(v *value, name string) bool {
	if v.class != Module {
		return false
	}
	names, complete := f.membersOf(v)
	// Reflection does not list the types that Node's modules export.
	return complete && len(names) > 0 && !(v.node == 0 && isCapitalized(name))
}
