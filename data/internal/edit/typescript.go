package edit

import "slices"

var (
	isImportType = fullMatcher(`import\(".*"\)`)
	// typeParts are the fields between a declared name and its value.
	typeParts = setOf("modifier type")
	// atLeastTwo holds the kinds, such as a union, that need two or more children.
	atLeastTwo = setOf("union_type intersection_type typed_parameter modified_parameter")
)

func isType(value string) bool {
	return isVariable(value) && !typeOperators[value] || isString(value) || isNumber(value) || typeWords[value]
}

var (
	typeWords     = setOf("void null this true false const")
	typeOperators = setOf("readonly keyof infer unique")
)

// isMark tells the modifiers that follow a name, as in a?: T and a!: T.
func isMark(value string) bool { return value == "?" || value == "!" }

func annotation(field, after string) place {
	return place{field: field, style: optional, accepts: isType, after: after, past: setOf("modifier"), lead: ": "}
}

func marks(words, after string) place {
	return place{field: "modifier", style: modifier, accepts: oneOf(words), after: after}
}

// alsoIn adds places to those that JavaScript has in a kind.
func alsoIn(kind string, more ...place) []place { return slices.Concat(places[kind], more) }

const access = "public private protected override "

var (
	types         = listOf("type", isType)
	alternatives  = []place{{field: "type", style: bars, accepts: isType}}
	typeMembers   = []place{{field: "member", style: statements}}
	returnType    = annotation("return_type", "parameters")
	generics      = removable("type_parameters")
	decorators    = place{field: "decorator", style: spaces}
	typeArguments = place{field: "type_arguments", style: optional, accepts: isType, after: "callee", past: setOf("modifier"), lead: "<", trail: ">"}
)

// typeScriptPlaces overrides places for the kinds that it lists.
var typeScriptPlaces = map[string][]place{
	"type_arguments":      types,
	"tuple_type":          types,
	"implements_clause":   types,
	"extends_type_clause": types,
	"type_parameters":     listOf("parameter", isVariable),
	"enum_body":           listOf("member", isKey),
	"union_type":          alternatives,
	"intersection_type":   alternatives,
	"interface_body":      typeMembers,
	"object_type":         typeMembers,

	"variable_declarator": alsoIn("variable_declarator", annotation("type", "name"), marks("!", "name")),
	"assignment_pattern":  {removable("type")},
	"rest_pattern":        {removable("type")},
	"typed_parameter":     {marks("?", "parameter"), annotation("type", "parameter")},
	"modified_parameter":  {modifiers(access + "readonly"), decorators},
	"property_signature":  {modifiers("readonly"), marks("?", "name"), annotation("type", "name")},
	"type_parameter":      {removable("constraint"), removable("value")},
	"field_definition": slices.Concat(
		[]place{modifiers(access + "static readonly declare abstract accessor"), marks("? !", "property"), annotation("type", "property"), decorators},
		places["field_definition"][1:]),

	"function_declaration": alsoIn("function_declaration", returnType, generics),
	"function_expression":  alsoIn("function_expression", returnType, generics),
	"arrow_function":       alsoIn("arrow_function", returnType, generics),
	"function_signature":   {returnType, generics},
	"method_definition":    {modifiers(access + "static async get set *"), returnType, generics, decorators},
	"method_signature":     {modifiers(access + "static abstract get set"), marks("?", "name"), returnType, generics},
	"call_expression":      alsoIn("call_expression", typeArguments),
	"new_expression":       alsoIn("new_expression", typeArguments),

	"class_declaration":      alsoIn("class_declaration", modifiers("abstract"), generics, removable("implements"), decorators),
	"interface_declaration":  {generics, removable("heritage")},
	"type_alias_declaration": {generics},
	"enum_declaration":       {modifiers("const")},
	"import_statement":       {modifiers("type")},
	"export_statement":       {modifiers("default type"), decorators},
	"import_specifier":       alsoIn("import_specifier", modifiers("type")),
	"export_specifier":       alsoIn("export_specifier", modifiers("type")),
}

// insertAlternative adds a member to a union or an intersection, with the spacing between its first two.
func (t Tree) insertAlternative(list, left int, text string) Patch {
	separator := " | "
	if t.Nodes[list].Kind == "intersection_type" {
		separator = " & "
	}
	first := &t.Nodes[list+1]
	if second := t.Next(list, list+1); second >= 0 {
		start := t.Nodes[second].Start
		if bar := t.nextToken(first.Stop); t.isBlank(first.Stop, bar) && t.isBlank(bar+1, start) {
			separator = string(t.Source[first.Stop:start])
		}
	}
	if left < 0 {
		return t.splice(first.Start, first.Start, text+separator)
	}
	return Patch{t.Nodes[left].Stop, t.Nodes[left].Stop, separator + text}
}

// deleteAlternative removes a member with the bar before it, or for the first the bar after it.
func (t Tree) deleteAlternative(n int) Patch {
	node, left := &t.Nodes[n], t.Previous(n)
	if left < 0 {
		bar := t.nextToken(node.Stop)
		if next := t.Nodes[node.End].Start; t.isBlank(node.Stop, bar) && t.isBlank(bar+1, next) {
			return t.splice(node.Start, next, "")
		}
		return t.join(t.splice(node.Start, node.Stop, ""), Patch{bar, t.pastToken(bar), ""})
	}
	end := t.Nodes[left].Stop
	bar := min(t.nextToken(end), node.Start)
	if t.isBlank(end, bar) && t.isBlank(bar+1, node.Start) {
		return t.splice(end, node.Stop, "")
	}
	return t.join(Patch{bar, min(t.pastSpaces(bar+1), node.Start), ""}, Patch{node.Start, node.Stop, ""})
}
