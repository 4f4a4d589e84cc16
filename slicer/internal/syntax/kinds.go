package syntax

// Statements and declarations.
const (
	Program             = "program"
	Block               = "statement_block"
	ExpressionStatement = "expression_statement"
	Empty               = "empty_statement"
	Debugger            = "debugger_statement"
	Var                 = "var_declaration"
	Let                 = "let_declaration"
	Const               = "const_declaration"
	Using               = "using_declaration"
	Declarator          = "variable_declarator"
	If                  = "if_statement"
	Else                = "else_clause"
	Switch              = "switch_statement"
	SwitchBody          = "switch_body"
	Case                = "switch_case"
	Default             = "switch_default"
	For                 = "for_statement"
	ForIn               = "for_in_statement"
	ForOf               = "for_of_statement"
	While               = "while_statement"
	Do                  = "do_statement"
	Try                 = "try_statement"
	Catch               = "catch_clause"
	Finally             = "finally_clause"
	With                = "with_statement"
	Labeled             = "labeled_statement"
	Break               = "break_statement"
	Continue            = "continue_statement"
	Return              = "return_statement"
	Throw               = "throw_statement"
)

// Modules.
const (
	Import          = "import_statement"
	ImportClause    = "import_clause"
	NamedImports    = "named_imports"
	NamespaceImport = "namespace_import"
	ImportSpecifier = "import_specifier"
	Export          = "export_statement"
	ExportClause    = "export_clause"
	ExportSpecifier = "export_specifier"
	NamespaceExport = "namespace_export"
)

// Functions and classes.
const (
	FunctionDeclaration = "function_declaration"
	Function            = "function_expression"
	Arrow               = "arrow_function"
	Method              = "method_definition"
	Parameters          = "formal_parameters"
	ClassDeclaration    = "class_declaration"
	Class               = "class"
	Heritage            = "class_heritage"
	ClassBody           = "class_body"
	FieldDefinition     = "field_definition"
	StaticBlock         = "class_static_block"
)

// Expressions.
const (
	Call          = "call_expression"
	New           = "new_expression"
	Arguments     = "arguments"
	Member        = "member_expression"
	Subscript     = "subscript_expression"
	Assignment    = "assignment_expression"
	Update        = "update_expression"
	Unary         = "unary_expression"
	Binary        = "binary_expression"
	Ternary       = "ternary_expression"
	Sequence      = "sequence_expression"
	Parenthesized = "parenthesized_expression"
	Await         = "await_expression"
	Yield         = "yield_expression"
	Spread        = "spread_element"
	Object        = "object"
	Pair          = "pair"
	ComputedName  = "computed_property_name"
	Array         = "array"
	Hole          = "array_hole"
	Template      = "template_string"
	Substitution  = "template_substitution"
)

// Patterns.
const (
	ObjectPattern    = "object_pattern"
	ArrayPattern     = "array_pattern"
	PairPattern      = "pair_pattern"
	RestPattern      = "rest_pattern"
	DefaultPattern   = "assignment_pattern"
	ShorthandDefault = "object_assignment_pattern"
)

// JSX.
const (
	JSXElement     = "jsx_element"
	JSXOpening     = "jsx_opening_element"
	JSXClosing     = "jsx_closing_element"
	JSXSelfClosing = "jsx_self_closing_element"
	JSXAttribute   = "jsx_attribute"
	JSXExpression  = "jsx_expression"
	JSXNamespace   = "jsx_namespace_name"
)

// Leaves.
const (
	Identifier       = "identifier"
	Property         = "property_identifier"
	PrivateProperty  = "private_property_identifier"
	Shorthand        = "shorthand_property_identifier"
	ShorthandPattern = "shorthand_property_identifier_pattern"
	Label            = "statement_identifier"
	This             = "this"
	Super            = "super"
	String           = "string"
	Number           = "number"
	Regex            = "regex"
	Boolean          = "boolean"
	Null             = "null"
	MetaProperty     = "meta_property"
	TemplateText     = "template_text"
	JSXText          = "jsx_text"
	JSXString        = "jsx_string"
	Operator         = "operator"
	Keyword          = "keyword"
)

// Error is source that could not be parsed.
const (
	Error = "error"
)

// IsFunction reports whether nodes of the kind have parameters and a body.
func IsFunction(kind string) bool {
	return kind == FunctionDeclaration || kind == Function || kind == Arrow || kind == Method
}

// IsClass reports whether the kind is a class declaration or expression.
func IsClass(kind string) bool { return kind == ClassDeclaration || kind == Class }

// IsDeclaration reports whether nodes of the kind hold declarators.
func IsDeclaration(kind string) bool {
	return kind == Var || kind == Let || kind == Const || kind == Using
}

// IsLoop reports whether the kind is a statement that continue can target.
func IsLoop(kind string) bool {
	return kind == For || kind == ForIn || kind == ForOf || kind == While || kind == Do
}

// HoldsStatements reports whether the kind takes any number of statements.
func HoldsStatements(kind string) bool {
	return kind == Program || kind == Block || kind == Case || kind == Default
}
