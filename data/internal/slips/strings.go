package slips

import "strings"

var stringRules = []rule{
	{kind: "misspelt-string", on: "string jsx_string", where: isWordString, slip: func(n node) Slip {
		if len(n.unquoted()) < 4 || !n.isRepeated() {
			return Slip{}
		}
		return n.restring(anyMisspelling(n, n.unquoted()))
	}},
	{kind: "misspelt-string", on: "string", where: func(n node) bool { return isWordString(n) && isCompared(n) }, slip: func(n node) Slip {
		if !n.isRepeated() {
			return Slip{}
		}
		return n.restring(n.pick(anyMisspelling(n, n.unquoted()), upperFirst(n.unquoted()), strings.ToLower(n.unquoted())))
	}},
	// Another of the strings that the file uses in the same way.
	{kind: "wrong-string", on: "string", where: func(n node) bool {
		return isWordString(n) && (isCompared(n) || n.field() == "value" || n.field() == "right" || n.field() == "argument" && n.parent().size() == 2)
	}, slip: func(n node) Slip {
		role := stringRole(n)
		other := n.best(150, func(m node) float64 {
			return score(m.is("string") && m.value() != n.value() && isWordString(m) && stringRole(m) == role)
		})
		if role == "" || !other.exists() || !n.isRepeated() {
			return Slip{}
		}
		return n.restring(other.unquoted())
	}},
	{kind: "event-name", on: "addEventListener() removeEventListener() on() once()", where: func(n node) bool { return isWordString(n.argument(0)) }, slip: func(n node) Slip {
		event := n.argument(0)
		switch name := event.unquoted(); {
		case !isStandardEvent(name) && !event.isRepeated():
			return Slip{}
		case strings.HasSuffix(n.name(), "Listener") && n.chance(0.45):
			return event.restring("on" + n.pick(name, name, upperFirst(name)))
		case wrongEvents[name] != nil && n.chance(0.4):
			return event.restring(n.pick(wrongEvents[name]...))
		default:
			return event.restring(anyMisspelling(n, name))
		}
	}},
	{kind: "standard-string", on: "string jsx_string", where: func(n node) bool {
		return n.stop()-n.start() < 22 && wrongStrings[n.unquoted()] != nil && n.field() != "source"
	},
		slip: func(n node) Slip { return n.restring(n.pick(wrongStrings[n.unquoted()]...)) }},
	{kind: "standard-string", on: "split() join()", where: func(n node) bool { v := n.argument(0).value(); return v == `" "` || v == `""` || v == `"\n"` }, slip: func(n node) Slip {
		switch separator := n.argument(0); separator.unquoted() {
		case "":
			return separator.restring(n.pick(" ", ","))
		case " ":
			return separator.restring("")
		default:
			return separator.restring("/n")
		}
	}},
	{kind: "selector", on: "querySelector() querySelectorAll() closest() $()", where: func(n node) bool { s := n.argument(0).unquoted(); return len(s) > 1 && (s[0] == '.' || s[0] == '#') },
		slip: func(n node) Slip { return n.argument(0).restring(n.argument(0).unquoted()[1:]) }},
	{kind: "selector", on: "getElementById()", where: func(n node) bool { return n.argument(0).is("string") },
		slip: func(n node) Slip { return n.argument(0).restring("#" + n.argument(0).unquoted()) }},
	{kind: "selector", on: "getElementsByClassName() add() remove() toggle() contains() addClass() removeClass()", where: func(n node) bool {
		return n.argument(0).is("string") && (n.receiver().name() == "classList" || strings.Contains(n.name(), "Class"))
	}, weight: 0.5, slip: func(n node) Slip { return n.argument(0).restring("." + n.argument(0).unquoted()) }},
	// A route without its slash, or a parameter without its colon.
	{kind: "selector", on: "get() post() put() delete() patch() use()", where: func(n node) bool { return isRouter(n.receiver().value()) && len(n.argument(0).unquoted()) > 1 }, slip: func(n node) Slip {
		route := n.argument(0)
		if strings.Contains(route.unquoted(), "/:") {
			return route.restring(strings.Replace(route.unquoted(), "/:", "/", 1))
		}
		return route.restring(strings.TrimPrefix(route.unquoted(), "/"))
	}},
	{kind: "quotes-for-backticks", on: "template_string", where: func(n node) bool { return n.size() > 2 && n.size() <= 12 && n.field() != "arguments" }, slip: func(n node) Slip {
		quote := n.quoted("")[:1]
		if !n.onOneLine() || len(n.text()) > 90 || strings.ContainsAny(n.inside(), "`"+quote) {
			return Slip{}
		}
		return n.replace(quote + n.inside() + quote)
	}},
	{kind: "missing-dollar", on: "template_substitution", where: func(n node) bool { return n.first().isPath() && n.isShort() }, slip: func(n node) Slip {
		inner := n.first().text()
		return n.replace(n.pick("{"+inner+"}", "{"+inner+"}", "{"+inner+"}", "$("+inner+")", "$"+inner, "#{"+inner+"}"))
	}},
	{kind: "quoted-variable", on: identifier, where: func(n node) bool {
		return len(n.value()) > 2 && (n.parent().isAny("arguments", "pair") || n.field() == "right") && n.isReference()
	}, slip: func(n node) Slip {
		if len(n.uses()) > 1 || !n.declaration().function().exists() {
			return Slip{}
		}
		return n.replace(n.quoted(n.value()))
	}},
	{kind: "unquoted-string", on: "string", where: func(n node) bool {
		return (isCompared(n) || n.field() == "argument" || n.field() == "index") && isName(n.unquoted())
	}, slip: func(n node) Slip {
		for m := range n.nearby(300) {
			if m.is(identifier) && m.value() == n.unquoted() {
				return Slip{}
			}
		}
		return n.rename(n.unquoted())
	}},
	{kind: "regex-flag", on: "regex", where: func(n node) bool { return !strings.HasSuffix(n.value(), "/") }, slip: func(n node) Slip {
		text := n.text()
		flags := strings.LastIndexByte(text, '/') + 1
		if strings.Contains(text[flags:], "g") {
			return n.replace(text[:flags] + strings.Replace(text[flags:], "g", "", 1))
		}
		return n.replace(text[:flags] + strings.Replace(text[flags:], "i", "", 1))
	}},
	// A string replaces only the first match.
	{kind: "regex-flag", on: "replace()", where: func(n node) bool {
		return n.argument(0).is("regex") && len(n.argument(0).text()) == 4 && strings.HasSuffix(n.argument(0).text(), "/g")
	}, slip: func(n node) Slip {
		if letter := n.argument(0).text()[1:2]; !strings.ContainsAny(letter, `'".^$`) {
			return n.argument(0).replace(n.quoted(letter))
		}
		return Slip{}
	}},
	{kind: "regex-pattern", on: "regex", where: func(n node) bool { return len(n.value()) < 30 }, slip: func(n node) Slip {
		for range 8 {
			if e := regexErrors[n.in.random.IntN(len(regexErrors))]; strings.Contains(n.text(), e[0]) {
				return n.replace(strings.Replace(n.text(), e[0], e[1], 1))
			}
		}
		return Slip{}
	}},
}

var regexErrors = [][2]string{{`\.`, "."}, {"/^", "/"}, {"+$/", "+/"}, {"}$/", "}/"}, {`\d+`, `\d`}, {`\s+`, `\s`}, {`\w+`, `\w`}, {"]+", "]"}, {`\d`, "d"}, {`\s`, "s"}, {"[^", "["}}

var isStandardEvent = wordSet(`click dblclick submit change input keydown keyup keypress load resize scroll focus blur mousedown mouseup mousemove mouseover mouseout mouseenter mouseleave
	DOMContentLoaded message error close data connection connect disconnect finish exit open touchstart touchend drop`)

var wrongEvents = parseConfusions("submit: click; input: change; change: click; keydown keyup; mouseenter mouseleave; mousedown mouseup; focus blur; resize scroll; data end; DOMContentLoaded: ready")

var wrongStrings = parseConfusions(`POST: GET GET PSOT; PUT DELETE PATCH: GET POST; GET: POST; application/json: application/text aplication/json application/jsno json text/json; Content-Type: ContentType Content_Type
	Authorization: Authorisation Authentication; utf8 utf-8: uft8 utf; Enter: enter Return; Escape: escape Esc; none: hidden; production: prod; submit: sumbit; checkbox: check; ArrowUp ArrowDown; ArrowLeft ArrowRight; ENOENT: ENOENTT NOENT`)

// isWordString reports whether n is a string that works as a name, and is not prose or a path.
func isWordString(n node) bool {
	word := n.unquoted()
	for i := range len(word) {
		if b := word[i]; b >= 0x80 || !isWordByte(b) && b != '-' {
			return false
		}
	}
	return len(word) > 1 && len(word) < 30 && !isDigit(word[0]) && n.field() != "source" && n.calledWith().name() != "require"
}

func isCompared(n node) bool { return n.parent().is("switch_case") || n.parent().isEquality() }

// stringRole names what a string is compared with, assigned to or passed to.
func stringRole(n node) string {
	switch parent := n.parent(); parent.kind() {
	case "switch_case":
		return parent.parent().parent().first().name()
	case binary, assignment:
		if parent.first().op() == "typeof" {
			return "typeof"
		}
		return parent.first().name()
	case "pair":
		return parent.first().value()
	case "arguments":
		return parent.parent().name()
	}
	return ""
}
