package templates

import "strings"

// changeKeyword adds, removes or exchanges a keyword, or the marks of a call or a spread.
func changeKeyword(s *site, n int) {
	text, parent := s.text(n), s.parent(n)
	exchange := func(weight float64, old, other string) {
		if rest, found := strings.CutPrefix(text, old); found && s.startsHere(n) {
			s.splice(weight, s.Nodes[n].Start, s.Nodes[n].Stop-len(rest), other)
		}
	}
	switch s.kind(n) {
	case "break_statement":
		exchange(0.8, "break", "continue")
		exchange(0.2, "break", "return")
	case "continue_statement":
		exchange(0.8, "continue", "break")
		exchange(0.1, "continue", "return")
	case "return_statement":
		if s.inLoop(n) {
			s.rewrite(0.2, n, "continue"+s.style.semicolon)
			s.rewrite(0.15, n, "break"+s.style.semicolon)
		}
		if s.is(s.child(n, "expression"), "call_expression") {
			exchange(0.1, "return ", "")
		}
		if value := s.child(n, "expression"); s.is(value, "new_expression") && strings.HasSuffix(s.calleeName(value), "Error") {
			exchange(2, "return", "throw")
		}
		if s.size(n) == 1 {
			for _, o := range s.returnValues(n) {
				exchange(o.weight, "return", "return "+o.code.text)
			}
		}
	case "expression_statement":
		useResult(s, n)
	case "if_statement":
		if s.child(n, "alternative") == none && !s.isJump(s.lastStatement(s.child(n, "consequence"))) {
			exchange(0.2, "if", "while")
		}
		if previous := s.sibling(n, -1); s.is(previous, "if_statement") {
			exchange(0.3, "if", "else if")
		}
	case "else_clause":
		if s.startsHere(n) {
			s.splice(0.25, s.Nodes[s.child(parent, "consequence")].Stop, s.Nodes[n].Stop, s.separator(parent)+s.unwrapped(n+1, parent))
		}
	case "while_statement":
		exchange(0.15, "while", "if")
	case "for_in_statement", "for_of_statement":
		if s.startsHere(n) {
			other := map[string]string{"for_in_statement": " of ", "for_of_statement": " in "}[s.kind(n)]
			s.splice(0.5, s.Nodes[s.child(n, "left")].Stop, s.Nodes[s.child(n, "right")].Start, other)
		}
	case "const_declaration":
		if s.HasDefect(s.line) || s.isReassigned(s.child(s.child(n, "declarator"), "name")) {
			exchange(3, "const", "let")
		}
	case "assignment_expression":
		target := s.child(n, "left")
		if s.is(target, "identifier") && s.operator(n) == "=" && s.is(parent, "for_statement", "expression_statement") && (s.Declaration(target) == none || s.field(n) == "initializer") {
			exchange(0.5*s.hints.blame(s.text(target)), "", "let ")
		}
	case "let_declaration":
		if len(s.children(n)) == 1 && s.child(n+1, "value") != none {
			exchange(0.05, "let ", "") // it may hide the variable that was meant
		}
	case "var_declaration":
		exchange(0.05, "var", "let")
	case "new_expression":
		exchange(0.05, "new ", "")
	case "call_expression":
		changeCall(s, n)
	case "identifier", "member_expression":
		changeReference(s, n)
	}
}

func (t tree) isReassigned(declaration int) bool {
	if declaration == none {
		return false
	}
	for _, use := range t.Uses(declaration) {
		if parent := t.parent(use); t.is(parent, "update_expression") || t.is(parent, "assignment_expression") && t.field(use) == "left" {
			return true
		}
	}
	return false
}

// useResult is for a statement that throws its value away.
func useResult(s *site, statement int) {
	value := statement + 1
	if !s.startsHere(statement) || s.is(value, "assignment_expression", "update_expression") {
		return
	}
	start, weight := s.Nodes[statement].Start, 0.1
	if s.sibling(statement, 1) == none && !s.inLoop(statement) {
		weight = 0.7
	}
	s.splice(weight, start, start, "return ")
	if s.is(value, "new_expression") {
		s.splice(2, start, start, "throw ")
	}
	if object := s.child(s.child(value, "callee"), "object"); s.is(object, "identifier", "member_expression") && resultTypes[s.calleeName(value)] != 0 {
		s.splice(1.5, start, start, s.text(object)+" = ")
	}
	if arguments := s.arguments(value); len(arguments) > 0 && s.is(arguments[0], "identifier") {
		s.splice(0.05, start, start, s.text(arguments[0])+" = ")
	}
}

func changeCall(s *site, call int) {
	name := s.calleeName(call)
	if s.text(s.child(s.function(call), "modifier")) == "async" && !s.is(s.parent(call), "await_expression") && resultTypes[name] == 0 {
		s.replace(0.7, call, unary("await ", s.code(call)))
	}
	if name != "" && 'A' <= name[0] && name[0] <= 'Z' && resultTypes[name] == 0 {
		s.rewrite(0.5, call, "new "+s.text(call))
	}
	if len(s.arguments(call)) == 0 && s.isValue(call) {
		s.replace(0.08*s.hints.blame(name), call, s.code(s.child(call, "callee")))
	}
	for _, argument := range s.arguments(call) {
		if weight := 0.08; s.isValue(argument) && !s.is(argument, literalKinds...) {
			if name == "max" || name == "min" || name == "push" {
				weight = 0.6
			}
			s.rewrite(weight*s.ownType(argument).chance(arrayType), argument, "..."+s.text(argument))
		}
	}
}

func changeReference(s *site, n int) {
	if s.is(n, "identifier") && (!s.NamesVariable(n) || s.Declaration(n) == n) {
		return
	}
	name := s.text(s.child(n, "property"))
	if s.isValue(n) {
		weight := 0.02 * s.ownType(n).chance(functionType)
		if s.ownType(n) == functionType || resultTypes[name] != 0 && name != "length" && name != "size" || name == "pop" || name == "shift" {
			weight = 0.5
		}
		s.replace(weight, n, s.code(n).followedBy("()"))
		if s.is(s.parent(n), "array") {
			s.rewrite(0.4*s.ownType(n).chance(arrayType), n, "..."+s.text(n))
		}
	}
	if s.ancestor(n, "method_definition", "function_expression", "class_body") == none {
		return
	}
	if s.is(s.child(n, "object"), "this") {
		s.rewrite(0.15, n, name)
		if s.is(s.parent(n), "arguments") {
			s.rewrite(0.1, n, s.text(n)+".bind(this)")
		}
	} else if s.is(n, "identifier") && strings.Contains(string(s.Source), "this."+s.text(n)) {
		s.rewrite(0.4*s.hints.blame(s.text(n)), n, "this."+s.text(n))
	} else if s.is(n, "identifier") && s.hints.blame(s.text(n)) > 1 {
		s.rewrite(2, n, "this."+s.text(n))
	}
}
