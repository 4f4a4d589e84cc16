package syntax

import "strings"

// sameKinds renames the TypeScript grammar's rules that are one construct here.
var sameKinds = map[string]string{
	"public_field_definition": FieldDefinition, "abstract_class_declaration": ClassDeclaration,
	"abstract_method_signature": MethodSignature, "internal_module": Namespace, "module": Module, "nested_identifier": Member,
}

// typeScriptNode is node for the rules that only the TypeScript grammar has, and for any that need no care.
func (b *builder) typeScriptNode(r int, field string) {
	start, stop := b.span(r)
	kind, text := b.raw[r].Kind(), b.text[start:stop]
	switch kind {
	case Call:
		if arguments := b.rawChild(r, "arguments"); arguments != None && b.raw[arguments].Start == b.raw[arguments].Stop {
			kind = Instantiation // the tag of a template, which only the masked copy calls
		}
		b.inner(kind, field, r)
	case TypeName:
		if strings.HasPrefix(text, "import(") {
			b.importType(r, field)
			return
		}
		if field == "name" && IsClass(b.Nodes[b.current].Kind) {
			kind = Identifier
		}
		b.leaf(kind, field, text, start, stop)
	case PredefinedType, "existential_type":
		b.leaf(PredefinedType, field, strings.Join(strings.Fields(text), " "), start, stop)
	case "this_type":
		b.leaf(This, field, text, start, stop)
	case "accessibility_modifier", "override_modifier":
		b.leaf(Keyword, "modifier", text, start, stop)
	case "literal_type":
		if text == "undefined" {
			b.leaf(PredefinedType, field, text, start, stop)
		} else {
			b.unwrap(r, field)
		}
	case "required_parameter", "optional_parameter":
		b.parameter(r, field)
	case Union, Intersection:
		b.alternatives(r, kind, field)
	case TemplateType:
		b.textAndParts(r, kind, field)
	default:
		if same, renamed := sameKinds[kind]; renamed {
			kind = same
		}
		b.inner(kind, field, r)
	}
}

// typeScriptField names the children that the TypeScript grammar leaves without
// a field, or names otherwise than the JavaScript one. It is empty for the rest.
func (b *builder) typeScriptField(r int, parent string) string {
	field, kind := b.raw[r].Field(), b.raw[r].Kind()
	switch {
	case field == "name" && parent == FieldDefinition:
		return "property"
	case parent == Heritage && field == "value", parent == Instantiation && field == "function":
		return "expression"
	case parent == EnumBody:
		return "member"
	case field != "":
		return ""
	case parent == ClassBody || parent == InterfaceBody || parent == ObjectType:
		return "member"
	case parent == Ambient && kind == Block:
		return "body"
	case parent == Ambient:
		return "declaration"
	case (parent == ImportAlias || parent == ImportRequire) && len(b.Nodes) == b.current+1:
		return "name"
	case kind == "extends_type_clause":
		return "heritage"
	case parent == TypeParameters:
		return "parameter"
	case parent == Assertion && kind == "type_arguments", (parent == As || parent == Satisfies) && len(b.Nodes) > b.current+1,
		parent == Implements, parent == "type_arguments", parent == "constraint", parent == "index_type_query",
		strings.HasSuffix(parent, "_type"), strings.HasSuffix(parent, "_annotation"):
		return "type"
	}
	return ""
}

// isTypeScriptModifier is isModifier for the words and marks that only TypeScript has there.
func isTypeScriptModifier(text, parent string) bool {
	switch text {
	case "declare":
		return parent != Ambient
	case "readonly":
		return parent != "readonly_type"
	case "abstract", "accessor", "global", "?.", "{|":
		return true
	case "?":
		return parent != Ternary && parent != Conditional && parent != "optional_type" && parent != "flow_maybe_type"
	case "!":
		return parent == Declarator || parent == FieldDefinition
	case "type", "typeof":
		return parent == Import || parent == Export || parent == ImportSpecifier || parent == ExportSpecifier
	case "const":
		return parent == Enum || parent == TypeParameter
	case "=", "namespace":
		return parent == Export
	case "+", "-":
		return parent == IndexSignature
	}
	return false
}

// importType makes one leaf of the import("m") that the masked copy spells as a name.
func (b *builder) importType(r int, field string) {
	start, stop := b.span(r)
	value := b.text[start:stop]
	if name := strings.TrimSpace(strings.TrimSuffix(value[len("import("):], ")")); len(name) >= 2 && name[0] == name[len(name)-1] {
		value = "import(" + canonicalString(name) + ")"
	}
	b.leaf(ImportType, field, value, start, stop)
}

// dottedName builds the members of a.b.c, which the masked copy spells as one name.
func (b *builder) dottedName(field string, start, stop int) {
	dot := start + strings.LastIndexByte(b.text[start:stop], '.')
	if dot < start {
		b.leaf(Identifier, field, b.text[start:stop], start, stop)
		return
	}
	b.open(Member, field, start)
	b.dottedName("object", start, dot)
	b.token(dot, dot+1)
	b.leaf(Property, "property", b.text[dot+1:stop], dot+1, stop)
	b.close()
}

// restoreModifiers adds the hidden modifiers that come before a concrete node,
// and forgets the guesses that fell in a string or a comment.
func (b *builder) restoreModifiers(r int) {
	raw := &b.raw[r]
	for len(b.hidden) > 0 && b.hidden[0].Start < b.stop {
		b.hidden = b.hidden[1:]
	}
	if kind := raw.Kind(); len(b.hidden) > 0 && raw.Named() && (kind == FieldDefinition || kind == IndexSignature || kind == Class || kind == Import) {
		raw.Start = min(raw.Start, uint32(b.hidden[0].Start)) // the modifier is this node's first word
	}
	for ; len(b.hidden) > 0 && b.hidden[0].Start < int(raw.Start); b.hidden = b.hidden[1:] {
		switch word := b.hidden[0]; {
		case word.Start < b.stop:
		case b.Nodes[b.current].Kind == Using:
			b.token(word.Start, word.Stop)
		default:
			b.leaf(Keyword, "modifier", b.text[word.Start:word.Stop], word.Start, word.Stop)
		}
	}
	for raw.Kind() == "comment" && len(b.hidden) > 0 && b.hidden[0].Start < int(raw.Stop) {
		b.hidden = b.hidden[1:]
	}
}

// rawChild is the first child of a concrete node in the field, or None.
func (b *builder) rawChild(r int, field string) int {
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		if b.raw[c].Field() == field && !b.raw[c].Missing {
			return c
		}
	}
	return None
}

// parameter gives a parameter the tree that it has in JavaScript, and adds nodes only for what it has beyond that.
func (b *builder) parameter(r int, field string) {
	pattern, end := max(b.rawChild(r, "pattern"), b.rawChild(r, "name")), int(b.raw[r].End)
	if pattern == None {
		b.inner(Error, field, r)
		return
	}
	outer := b.current
	if pattern > r+1 {
		b.open(ModifiedParameter, field, int(b.raw[r].Start))
		for c := r + 1; c < pattern; c = int(b.raw[c].End) {
			b.child(c)
		}
		b.restoreModifiers(pattern)
	}
	start, next := int(b.raw[pattern].Start), int(b.raw[pattern].End)
	switch {
	case b.rawChild(r, "value") != None:
		b.open(DefaultPattern, field, start)
		b.node(pattern, "left")
	case b.raw[pattern].Kind() == RestPattern:
		b.open(RestPattern, field, start)
		b.children(pattern)
	case b.raw[r].Kind() == "optional_parameter" || b.rawChild(r, "type") != None:
		b.open(TypedParameter, field, start)
		b.node(pattern, "parameter")
	default:
		b.node(pattern, field)
	}
	for c := next; c < end; c = int(b.raw[c].End) {
		if b.raw[c].Field() == "value" && !b.raw[c].Missing {
			b.node(c, "right")
		} else {
			b.child(c)
		}
	}
	for b.current != outer {
		b.close()
	}
}

// alternatives makes one list of A | B | C, in which a leading bar leaves no trace.
func (b *builder) alternatives(r int, kind, field string) {
	members := 0
	var walk func(r int, visit func(c int))
	walk = func(r int, visit func(c int)) {
		for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
			if b.raw[c].Kind() == kind {
				walk(c, visit)
			} else {
				visit(c)
			}
		}
	}
	walk(r, func(c int) {
		if b.raw[c].Named() && b.raw[c].Kind() != "comment" {
			members++
		}
	})
	if members == 1 {
		b.unwrap(r, field)
		return
	}
	b.open(kind, field, int(b.raw[r].Start))
	walk(r, b.child)
	b.close()
}

// heritage gives extends the tree that it has in JavaScript, with implements beside it.
func (b *builder) heritage(r int, field string) {
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		switch b.raw[c].Kind() {
		case "extends":
			b.inner(Heritage, field, r)
			return
		case "extends_clause":
			b.inner(Heritage, field, c)
		case Implements:
			b.inner(Implements, "implements", c)
		default:
			b.child(c)
		}
	}
}

// classBody puts a method's decorators inside it, where the TypeScript grammar has them before it.
func (b *builder) classBody(r int, field string) {
	b.open(ClassBody, field, int(b.raw[r].Start))
	body := b.current
	for c := r + 1; c < int(b.raw[r].End); c = int(b.raw[c].End) {
		switch kind := b.raw[c].Kind(); {
		case kind == "decorator" && b.current == body:
			b.open(Method, "member", int(b.raw[c].Start))
			b.child(c)
		case kind == Method && b.current != body:
			b.children(c)
			b.close()
		default:
			b.child(c)
		}
	}
	if b.current != body {
		b.close()
	}
	b.close()
}
