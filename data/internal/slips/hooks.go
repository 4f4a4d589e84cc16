package slips

import "strings"

const (
	effectHooks = "useEffect() useLayoutEffect()"
	memoHooks   = "useCallback() useMemo()"
)

var hookRules = []rule{
	{kind: "missing-dependency", on: effectHooks + " " + memoHooks, where: func(n node) bool { return n.argument(1).is("array") && n.argument(1).size() > 1 }, slip: func(n node) Slip {
		list := n.argument(1)
		if list.count() == 2 && list.isShort() && n.chance(0.25) {
			return list.replace("[]")
		}
		item := list.first()
		for range n.in.random.IntN(list.count()) {
			item = item.next()
		}
		if !item.isShort() || !n.argument(0).mentions(item.name()) {
			return Slip{}
		}
		return item.removeItem()
	}},
	{kind: "missing-dependency-list", on: effectHooks + " useMemo()", where: func(n node) bool { return n.argument(1).is("array") && n.argument(1).size() <= 4 }, slip: func(n node) Slip {
		if strings.Contains(n.in.source[n.argument(0).stop():n.argument(1).start()], "/") {
			return Slip{} // a comment would go with the list
		}
		return withoutLastArgument(n)
	}},
	{kind: "missing-dependency-list", on: effectHooks + " " + memoHooks, where: func(n node) bool { return n.argument(1).is("array") && n.argument(1).size() == 2 }, weight: 0.2,
		slip: func(n node) Slip { return n.argument(1).rebracket("", "") }},
	// An effect that depends on the state that it sets runs forever.
	{kind: "extra-dependency", on: effectHooks, where: func(n node) bool { return n.argument(1).is("array") }, slip: func(n node) Slip {
		list := n.argument(1)
		for m := range n.argument(0).subtree() {
			if state := stateOf(m); state != "" && !n.mentions(state) {
				switch {
				case list.size() == 1:
					return list.replace("[" + state + "]")
				case list.size() == 2 && n.chance(0.5):
					return list.first().replace(state)
				}
				return list.last().append(", " + state)
			}
		}
		return Slip{}
	}},
	// The clean-up runs at once.
	{kind: "called-callback", on: "return_statement", where: func(n node) bool {
		return soleCall(n.first()).exists() && n.function().calledWith().name() == "useEffect"
	}, weight: 4,
		slip: func(n node) Slip { return n.first().cutTo(n.first().body()) }},
	{kind: "assigned-state", on: call, where: isSetterCall, slip: func(n node) Slip {
		state, value := stateOf(n), n.argument(0)
		switch {
		case state == "" || value.isFunction() || !n.parent().is(statement) && n.field() != "body":
			return Slip{}
		case value.is("array") && value.count() == 2 && value.first().text() == "..."+state:
			return n.replace(state + ".push(" + value.last().text() + ")")
		case n.chance(0.15):
			return n.first().replace(state)
		}
		return n.replace(n.pick(state, state, state, n.name()) + " = " + value.text())
	}},
	{kind: "assigned-state", on: "setState()", where: func(n node) bool {
		change := n.argument(0)
		return n.parent().is(statement) && n.arguments().count() == 1 && change.count() == 1 && change.first().is("pair") && change.first().first().is(property)
	}, slip: func(n node) Slip {
		pair := n.argument(0).first()
		return n.replace(n.receiver().text() + ".state." + pair.first().text() + " = " + pair.last().text())
	}},
	// setCount(count + 1) in a timer, for setCount(c => c + 1).
	{kind: "stale-state", on: call, where: func(n node) bool {
		return isSetterCall(n) && n.argument(0).is(arrow) && !n.argument(0).body().is(block)
	}, slip: func(n node) Slip {
		update, state := n.argument(0), stateOf(n)
		body, uses := update.body().withoutParentheses(), boundName(update.child("parameters").first()).uses()
		if state == "" || len(uses) != 1 || !n.at(uses[0]).is(identifier) || !body.holds(n.at(uses[0])) {
			return Slip{}
		}
		use := n.at(uses[0])
		return update.replace(n.in.source[body.start():use.start()] + state + n.in.source[use.stop():body.stop()])
	}},
	{kind: "wrong-function", on: call, where: isSetterCall, weight: 2, slip: func(n node) Slip {
		return n.first().rename(n.best(150, func(m node) float64 {
			return score(m.is(identifier) && m.parent().is("array_pattern") && hasPrefixWord(m.value(), "set") && m.value() != n.name() && m.isVisibleAt(n))
		}).value())
	}},
}

func isSetterCall(n node) bool {
	return n.is(call) && n.first().is(identifier) && hasPrefixWord(n.first().value(), "set") && n.arguments().count() == 1
}

// stateOf is count for a call of setCount, if both come from const [count, setCount].
func stateOf(n node) string {
	if !isSetterCall(n) {
		return ""
	}
	if setter := n.first().declaration(); setter.parent().is("array_pattern") {
		return setter.previous().value()
	}
	return ""
}
