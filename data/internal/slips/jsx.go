package slips

import "strings"

var jsxRules = []rule{
	{kind: "html-attribute", on: htmlAttributes.on("", "="), slip: func(n node) Slip { return n.first().replace(n.pick(htmlAttributes[n.first().value()]...)) }},
	{kind: "wrong-attribute", on: wrongAttributes.on("", "="), where: func(n node) bool { return !isCapitalized(n.parent().first().value()) },
		slip: func(n node) Slip { return n.first().replace(n.pick(wrongAttributes[n.first().value()]...)) }},
	{kind: "called-handler", on: "jsx_attribute", where: func(n node) bool { return isHandler(n) && attributeValue(n).isPath() }, slip: func(n node) Slip { return attributeValue(n).append("()") }},
	{kind: "called-handler", on: "jsx_attribute", where: func(n node) bool {
		return isHandler(n) && soleCall(attributeValue(n)).exists() && attributeValue(n).child("parameters").text() == "()"
	}, weight: 2, slip: func(n node) Slip { return attributeValue(n).cutTo(attributeValue(n).body()) }},
	// onClick={() => save} never calls save.
	{kind: "missing-call", on: "jsx_attribute", where: func(n node) bool { return isHandler(n) && attributeValue(n).isPath() }, weight: 0.3, slip: func(n node) Slip { return attributeValue(n).prepend("() => ") }},
	{kind: "missing-key", on: "key=", where: func(n node) bool { return attributeValue(n).isShort() && n.function().calledWith().name() == "map" }, slip: func(n node) Slip { return n.previous().cutAfter(n) }},
	{kind: "missing-key", on: "key=", where: func(n node) bool { return attributeValue(n).is(member) }, weight: 0.2, slip: func(n node) Slip { return withoutProperty(attributeValue(n)) }},
	// A prop whose value then has no use at all.
	{kind: "missing-attribute", on: "jsx_attribute", where: func(n node) bool { return attributeValue(n).is(identifier) }, slip: func(n node) Slip {
		if value := attributeValue(n); len(value.uses()) != 1 || !value.declaration().function().exists() || value.value() != n.first().value() && !isHandler(n) {
			return Slip{}
		}
		return n.previous().cutAfter(n)
	}},
	{kind: "string-for-expression", on: "jsx_attribute", where: func(n node) bool {
		v := attributeValue(n)
		return v.isShort() && (v.isPath() || v.is("boolean") || v.is("number") && isCapitalized(n.parent().first().value())) && !strings.Contains(v.text(), `"`)
	}, slip: func(n node) Slip {
		text := attributeValue(n).text()
		return n.last().replace(`"` + n.pick(text, text, "{"+text+"}") + `"`)
	}},
	{kind: "string-for-expression", on: "jsx_expression", where: func(n node) bool { return n.field() == "child" && n.first().isPath() && n.isShort() }, slip: func(n node) Slip {
		text := n.first().text()
		if n.first().is(identifier) && n.chance(0.25) {
			return n.replace("{{" + text + "}}")
		}
		return n.replace(n.pick(text, text, "${"+text+"}"))
	}},
	{kind: "lowercase-component", on: "jsx_self_closing_element", where: func(n node) bool { return isCapitalized(n.first().value()) }, slip: func(n node) Slip { return n.first().rename(lowerFirst(n.first().value())) }},
	{kind: "misspelt-variable", on: "jsx_self_closing_element", where: func(n node) bool { return isCapitalized(n.first().value()) }, weight: 0.3, slip: func(n node) Slip { return misspell(n.first(), typo) }},
	// onChange={setName} passes the event, and not its value.
	{kind: "called-handler", on: "onChange=", where: func(n node) bool { return soleCall(attributeValue(n)).argument(0).first().name() == "target" }, slip: func(n node) Slip {
		handler := attributeValue(n)
		return handler.replace(n.pick(handler.body().first().text(), handler.body().text()))
	}},
}

var (
	htmlAttributes = parseConfusions(`className: class class class classname; htmlFor: for; onClick: onclick; onChange: onchange; onSubmit: onsubmit; onKeyDown: onkeydown onKeydown; onBlur: onblur; onFocus: onfocus
		onMouseEnter: onmouseenter; onDoubleClick: ondblclick onDblClick; tabIndex: tabindex; readOnly: readonly; maxLength: maxlength; autoFocus: autofocus; autoComplete: autocomplete; colSpan: colspan; defaultValue: defaultvalue`)
	wrongAttributes = parseConfusions("checked: value; value: defaultValue; onChange: onClick onSubmit; onSubmit: onClick onChange; onClick: onChange onPress; src: href source; href: src to; disabled: enabled disable; key: id")
)

func isHandler(attribute node) bool { return hasPrefixWord(attribute.first().value(), "on") }

// attributeValue is the expression between an attribute's braces.
func attributeValue(attribute node) node {
	if value := attribute.last(); value.is("jsx_expression") && value.first().value() != "undefined" {
		return value.first()
	}
	return attribute.none()
}
