package slips

import "strings"

var callRules = []rule{
	{kind: "missing-call", on: call, where: func(n node) bool {
		return n.arguments().size() == 1 && n.arguments().exists() && n.first().next() == n.arguments() && n.first().nameLeaf().exists() && n.name() != "super"
	}, slip: func(n node) Slip { return n.first().cutAfter(n) }},
	{kind: "missing-call", on: "toLowerCase() toUpperCase() trim() json() text() now() random() getTime() toString() pop() shift() preventDefault() next() toISOString() getFullYear() reverse() express() Router()",
		where: func(n node) bool { return n.arguments().text() == "()" && n.first().next() == n.arguments() }, weight: 0.7,
		slip: func(n node) Slip { return n.first().cutAfter(n) }},
	{kind: "extra-call", on: ".length .size .value .current .status .ok .message .body .data .textContent .PI .checked",
		where: isReadProperty, slip: func(n node) Slip { return n.append("()") }},
	// A getter of this file, called as if it were a method.
	{kind: "extra-call", on: method, where: func(n node) bool { return n.keyword("get").exists() }, weight: 3, slip: func(n node) Slip {
		name := n.child("name").value()
		return n.best(1000, func(m node) float64 { return score(m.is(member) && m.name() == name && isReadProperty(m)) }).append("()")
	}},
	{kind: "called-callback", on: "setTimeout() setInterval() addEventListener() removeEventListener() then() catch() finally() on() once() requestAnimationFrame() nextTick() setImmediate() map() forEach() filter() sort() use() get() post() subscribe() debounce() useEffect()",
		where: func(n node) bool { return callbackOf(n).exists() }, slip: func(n node) Slip {
			callback := callbackOf(n)
			if callback.is(arrow) {
				return callback.replace(soleCall(callback).text())
			}
			return callback.append("()")
		}},
	{kind: "called-callback", on: assignment, where: func(n node) bool {
		return n.left().is(member) && strings.HasPrefix(n.left().name(), "on") && n.right().isPath() && !n.right().isLiteral()
	}, slip: func(n node) Slip { return n.right().append("()") }},
	{kind: "missing-new", on: construction, where: func(n node) bool { return n.arguments().exists() && !worksWithoutNew(n.name()) },
		slip: func(n node) Slip { return n.cutTo(n.first()) }},
	{kind: "extra-new", on: "Symbol() BigInt() Number() String() Boolean() now() resolve() reject() from()",
		where: func(n node) bool {
			return n.is(call) && (n.first().is(identifier) && isCapitalized(n.name()) || isCapitalized(n.receiver().value()))
		}, slip: func(n node) Slip { return n.prepend("new ") }},
	{kind: "missing-conversion", on: "Number() parseInt() parseFloat() String() Boolean() encodeURIComponent() decodeURIComponent() structuredClone() Date() Set() Error() RegExp()",
		where: func(n node) bool {
			return n.first().is(identifier) && n.argument(0).exists() && (n.arguments().count() == 1 || n.name() == "parseInt") && !n.argument(0).is("number")
		}, slip: toFirstArgument},
	{kind: "missing-conversion", on: unary, where: func(n node) bool { return n.op() == "+" && !n.last().isLiteral() },
		slip: func(n node) Slip { return n.reduceTo(n.last()) }},
	{kind: "missing-json", on: "stringify() parse()", where: func(n node) bool { return n.receiver().value() == "JSON" && n.arguments().count() == 1 }, slip: toFirstArgument},
	{kind: "missing-rounding", on: "floor() ceil() round() abs() sqrt() trunc()", where: func(n node) bool { return n.receiver().value() == "Math" }, slip: toFirstArgument},
	{kind: "missing-rounding", on: "max() min()", where: func(n node) bool { return n.arguments().count() == 2 && n.argument(0).is("number") },
		slip: func(n node) Slip { return n.reduceTo(n.argument(1)) }},
	{kind: "missing-method", on: "toLowerCase() toUpperCase() trim() toString() toFixed() join() split() json() text() getTime() toISOString() reverse() flat() values() entries() keys() fill() slice() toArray() exec() lean()",
		where: func(n node) bool {
			return n.isMethodCall() && n.arguments().size() <= 2 && !n.parent().is(statement) && !isCapitalized(n.receiver().value())
		},
		slip: func(n node) Slip { return n.receiver().cutAfter(n) }},
	{kind: "missing-bind", on: "bind()", where: func(n node) bool { return n.arguments().text() == "(this)" && n.receiver().is(member) },
		slip: func(n node) Slip { return n.receiver().cutAfter(n) }},
	// setTimeout(this.tick) for setTimeout(() => this.tick()).
	{kind: "missing-bind", on: arrow, where: func(n node) bool {
		c := n.body()
		return c.receiver().is("this") && c.arguments().inside() == strings.Trim(n.child("parameters").text(), "()")
	}, slip: func(n node) Slip { return n.replace(n.body().first().text()) }},
	// A function of the file that is then never called.
	{kind: "missing-wrapper", on: call, where: func(n node) bool {
		return n.first().is(identifier) && n.arguments().count() == 1 && n.argument(0).isPath() && !n.parent().isAny(statement, await, member, call) && !n.isTested()
	}, slip: func(n node) Slip {
		if len(n.first().uses()) > 1 || !n.first().declaration().exists() {
			return Slip{}
		}
		return toFirstArgument(n)
	}},
	// Only one side of a comparison is converted.
	{kind: "missing-method", on: "toLowerCase() toUpperCase()", where: func(n node) bool { return n.isMethodCall() && (n.parent().isEquality() || n.field() != "value") }, weight: 2,
		slip: func(n node) Slip { return n.receiver().cutAfter(n) }},
	{kind: "missing-method", on: "filter()", where: func(n node) bool { return n.argument(0).value() == "Boolean" }, slip: func(n node) Slip { return n.receiver().cutAfter(n) }},
	// el.textContent(text) for el.textContent = text, and the reverse.
	{kind: "call-for-assignment", on: ".textContent .innerHTML .innerText .value .current .className .statusCode .disabled .href .src", where: func(n node) bool {
		return n.isAssigned() && n.parent().op() == "=" && n.parent().right().isShort() && !n.first().is("this")
	}, slip: func(n node) Slip { return n.parent().replace(n.text() + "(" + n.parent().right().text() + ")") }},
	{kind: "call-for-assignment", on: "push() status() setState() add()", where: func(n node) bool {
		return n.parent().is(statement) && n.isMethodCall() && n.first().isPath() && !n.first().mentions("?.") && n.arguments().count() == 1 && !n.argument(0).is(spread)
	}, weight: 0.4, slip: func(n node) Slip { return n.replace(n.first().text() + " = " + n.argument(0).text()) }},
}

// worksWithoutNew lists the constructors that do the same when they are called.
var worksWithoutNew = wordSet("Error TypeError RangeError SyntaxError Array Object RegExp Function")

func toFirstArgument(n node) Slip {
	if n.argument(0).is(spread) {
		return Slip{}
	}
	return n.reduceTo(n.argument(0))
}

func isReadProperty(n node) bool {
	return !n.isCallee() && !n.isAssigned() && n.field() != "name" && n.field() != "object"
}

func score(fits bool) float64 {
	if fits {
		return 1
	}
	return 0
}

// callbackOf is the argument of a standard call that names a function, or that only wraps a call.
func callbackOf(n node) node {
	callback := n.argument(0)
	switch n.name() {
	case "addEventListener", "removeEventListener", "on", "once":
		callback = callback.next()
	case "get", "post", "use":
		if !strings.HasPrefix(callback.unquoted(), "/") || !isRouter(n.receiver().value()) {
			return n.none()
		}
		callback = callback.next()
	}
	if (callback.is(identifier) || callback.first().is("this") || callback.next().is("number")) && callback.isPath() && !callback.isLiteral() ||
		callback.child("parameters").text() == "()" && soleCall(callback).exists() {
		return callback
	}
	return n.none()
}

var isRouter = wordSet("app router server")

// soleCall is the call that is the whole body of an arrow function.
func soleCall(function node) node {
	if !function.is(arrow) || isAsync(function) || !function.body().is(call) {
		return function.none()
	}
	return function.body()
}
