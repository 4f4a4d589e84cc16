package slips

import "cmp"

var asyncRules = []rule{
	{kind: "missing-await", on: await, where: func(n node) bool { return !isReturned(n) }, slip: withoutAwait},
	// Outside a try block, return await does nothing that return does not.
	{kind: "missing-await", on: await, where: func(n node) bool { return isReturned(n) && n.parent().parent().parent().is("try_statement") }, slip: withoutAwait},
	{kind: "missing-await", on: "for_of_statement", where: func(n node) bool { return n.keyword("await").exists() },
		slip: func(n node) Slip { return n.keyword("await").removeWord() }},
	{kind: "missing-async", on: functionKinds, where: isAsync, slip: func(n node) Slip {
		if countAwaits(n) == 0 {
			return Slip{}
		}
		return n.keyword("async").removeWord()
	}},
	{kind: "missing-async-and-await", on: await, where: func(n node) bool { return !isReturned(n) }, slip: func(n node) Slip {
		if countAwaits(n.function()) != 1 {
			return Slip{}
		}
		return n.in.both(n.function().keyword("async").removeWord(), withoutAwait(n))
	}},
	{kind: "extra-async", on: arrow, where: func(n node) bool { return needsPlainCallback(n.calledWith().name()) && !isAsync(n) },
		slip: func(n node) Slip { return n.prepend("async ") }},
	{kind: "extra-await", on: call, where: func(n node) bool { return n.field() == "value" && n.parent().is(declarator) }, slip: func(n node) Slip {
		if f := n.function(); !f.exists() || isAsync(f) || countAwaits(f) > 0 {
			return Slip{}
		}
		return n.prepend("await ")
	}},
	{kind: "missing-promise-all", on: "all() allSettled()", where: func(n node) bool { return n.receiver().value() == "Promise" },
		slip: func(n node) Slip { return n.reduceTo(n.argument(0)) }},
	// Promise.all(a, b) for Promise.all([a, b]).
	{kind: "missing-promise-all", on: "all() race() allSettled()", where: func(n node) bool { return n.argument(0).is("array") },
		slip: func(n node) Slip { return n.argument(0).rebracket("", "") }},
}

var needsPlainCallback = wordSet("useEffect useLayoutEffect useMemo filter find some every sort reduce map findIndex")

func isAsync(function node) bool { return function.keyword("async").exists() }

func isReturned(n node) bool { return n.parent().is("return_statement") || n.field() == "body" }

func withoutAwait(n node) Slip {
	if n.parent().is(parenthesized) && n.chance(0.4) {
		return n.parent().replace(n.text())
	}
	return cmp.Or(n.reduceTo(n.first()), n.cutTo(n.first()))
}

// countAwaits counts those of the function itself, and not of the functions in it.
func countAwaits(function node) (count int) {
	for i := function.i + 1; i < function.end(); i++ {
		if n := function.at(i); n.isFunction() {
			i = n.end() - 1
		} else if n.is(await) {
			count++
		}
	}
	return count
}
