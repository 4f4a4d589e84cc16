package slips

var orderRules = []rule{
	{kind: "swapped-arguments", on: "arguments", where: hasTwoPlainItems, slip: func(n node) Slip {
		c := n.parent()
		if isSymmetric(c.name()) || c.receiver().value() == "console" {
			return Slip{}
		}
		// The order can be worked out if the callee is in the file, is standard, or is called again.
		if !parametersOf(c).exists() && (!c.nameLeaf().isGuessable() || n.chance(0.6)) {
			return Slip{}
		}
		return swapNeighbours(n)
	}},
	{kind: "swapped-standard-arguments", on: "setTimeout() setInterval() replace() replaceAll() set() setItem() setAttribute() slice() splice() padStart() pow() addEventListener() writeFile() writeFileSync() assign() insertBefore() compare() reduce() parseInt() atan2() join() emit() sign() verify()",
		where: func(n node) bool { return n.argument(1).exists() }, slip: func(n node) Slip { return n.argument(0).swap(n.argument(1)) }},
	// (res, req), (index, item), (data, err).
	{kind: "swapped-parameters", on: "formal_parameters", where: func(n node) bool {
		return n.parent().parent().is("arguments") && n.first().next().exists() && !n.first().next().is("rest_pattern")
	},
		slip: func(n node) Slip { return n.first().swap(n.first().next()) }},
	{kind: "swapped-operands", on: "- / % < > <= >= **", where: func(n node) bool { return isOperand(n.left()) && isOperand(n.right()) && !n.right().is("number") },
		slip: func(n node) Slip { return n.left().swap(n.right()) }},
	{kind: "swapped-operands", on: "-", where: isComparatorResult, weight: 3, slip: func(n node) Slip { return n.left().swap(n.right()) }},
	// A default that comes first always wins.
	{kind: "swapped-operands", on: "|| ??", where: func(n node) bool {
		return !n.isTested() && n.left().isPath() && (n.right().isLiteral() || n.right().isPath())
	}, weight: 0.3,
		slip: func(n node) Slip { return n.left().swap(n.right()) }},
	{kind: "swapped-operands", on: "&&", where: func(n node) bool { return n.left().isPath() && n.right().isPath() && usesMemberOf(n.right(), n.left()) }, weight: 0.3,
		slip: func(n node) Slip { return n.left().swap(n.right()) }},
	// text.includes(word) the wrong way round.
	{kind: "swapped-operands", on: "includes() startsWith() endsWith() indexOf() test() match() localeCompare() appendChild() concat() push()", where: func(n node) bool { return n.receiver().isPath() && n.argument(0).isPath() },
		weight: 0.3, slip: func(n node) Slip { return n.receiver().swap(n.argument(0)) }},
	{kind: "swapped-assignment", on: "=", where: func(n node) bool {
		return n.left().is(member) && n.right().isPath() && !n.right().is("this") && !n.right().isLiteral() && !n.right().mentions("?.") && n.left().name() != "exports"
	}, slip: func(n node) Slip { return n.left().swap(n.right()) }},
	{kind: "swapped-branches", on: ternary, slip: func(n node) Slip { return n.child("consequence").swap(n.last()) }},
	{kind: "swapped-elements", on: "array_pattern", where: func(n node) bool { return n.size() == 3 && allAre(n, identifier) }, slip: swapNeighbours},
	{kind: "swapped-elements", on: "pair_pattern", where: func(n node) bool { return n.last().is(identifier) && isName(n.first().value()) }, weight: 0.5, slip: func(n node) Slip { return n.first().swap(n.last()) }},
	// grid[col][row].
	{kind: "swapped-elements", on: subscript, where: func(n node) bool {
		return n.first().is(subscript) && n.last().is(identifier) && n.first().last().is(identifier)
	},
		slip: func(n node) Slip { return n.first().last().swap(n.last()) }},
	// What is spread last wins.
	{kind: "swapped-spread", on: "object", where: func(n node) bool { return n.first().is(spread) && n.count() == 2 }, slip: swapNeighbours},
	// [a, b] = [a, b] exchanges nothing.
	{kind: "swapped-elements", on: "array", where: func(n node) bool {
		return n.count() == 2 && n.first().isPath() && n.last().isPath() && (n.field() == "right" || isReturned(n))
	}, weight: 2, slip: swapNeighbours},
	{kind: "swapped-elements", on: "object", where: func(n node) bool {
		return n.size() <= 24 && allAre(n, "pair") && n.first().last().isPath() && n.first().next().last().isPath()
	}, weight: 0.5,
		slip: func(n node) Slip { return n.first().last().swap(n.first().next().last()) }},
}

var isSymmetric = wordSet("min max equal strictEqual deepEqual isEqual is")

func isOperand(n node) bool { return n.isPrimary() || n.is("number") }

func hasTwoPlainItems(list node) bool {
	second := list.first().next()
	return second.exists() && list.size() <= 24 && !second.isFunction() && (list.first().isPath() || second.isPath())
}

// swapNeighbours exchanges two items of a list that are next to each other.
func swapNeighbours(list node) Slip {
	item := list.first()
	for range list.in.random.IntN(list.count() - 1) {
		item = item.next()
	}
	return item.swap(item.next())
}
