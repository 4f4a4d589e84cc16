package concrete

// How tightly operators bind. Those that bind more loosely than all of these are never misread.
const (
	relational = 7
	prefix     = 12
	postfix    = 13
)

var infix = map[string]int{
	"??": 1, "||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "===": 6, "!==": 6,
	"<": relational, "<=": relational, ">": relational, ">=": relational, "in": relational, "instanceof": relational,
	"<<": 8, ">>": 8, ">>>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10, "**": 11,
}

// precedence is how tightly node i holds its first and its last child as operands, or 0 where that child is none.
func precedence(nodes []Node, i int) (first, last int) {
	switch nodes[i].Kind() {
	case "call_expression", "member_expression", "subscript_expression", "non_null_expression", "instantiation_expression":
		return postfix, 0
	case "as_expression", "satisfies_expression":
		return relational, 0
	case "update_expression":
		if nodes[i+1].Named() {
			return postfix, 0
		}
		return 0, prefix
	case "unary_expression", "await_expression", "type_assertion":
		return 0, prefix
	case "binary_expression":
		for c := i + 1; c < int(nodes[i].End); c = int(nodes[c].End) {
			if nodes[c].Field() == "operator" {
				return infix[nodes[c].Kind()], infix[nodes[c].Kind()]
			}
		}
	}
	return 0, 0
}

// regroup corrects the TypeScript grammar, which reads a + b! as (a + b)! and
// await f<T>() as (await f)<T>(), and binds as either too loosely or too tightly.
func regroup(nodes []Node) {
	for i := len(nodes) - 2; i >= 0; i-- {
		for outer := i; int(nodes[outer].End) > outer+2 && int(nodes[outer+1].End) > outer+2; {
			holds, _ := precedence(nodes, outer)
			if holds == 0 {
				break
			}
			if _, held := precedence(nodes, outer+1); held == 0 || held >= holds {
				break
			}
			outer = rotateRight(nodes, outer)
		}
		for outer := i; rotateLeft(nodes, outer); outer++ {
		}
	}
}

func lastChild(nodes []Node, i int) int {
	last := i + 1
	for nodes[last].End < nodes[i].End {
		last = int(nodes[last].End)
	}
	return last
}

// rotateLeft turns outer(a, inner(b, c)) into inner(outer(a, b), c), if outer holds b more tightly.
func rotateLeft(nodes []Node, i int) bool {
	if int(nodes[i].End) <= i+2 {
		return false
	}
	_, holds := precedence(nodes, i)
	if holds == 0 {
		return false
	}
	last := lastChild(nodes, i)
	if int(nodes[last].End) <= last+2 {
		return false
	}
	if held, _ := precedence(nodes, last); held == 0 || held >= holds {
		return false
	}
	outer, inner, operand := nodes[i], nodes[last], &nodes[last+1]
	for n := last - 1; n > i; n-- {
		nodes[n+1] = nodes[n]
		nodes[n+1].End++
	}
	inner.field, outer.field, operand.field = outer.field, operand.field, inner.field
	inner.Start, outer.Stop, outer.End = outer.Start, operand.Stop, operand.End
	nodes[i], nodes[i+1] = inner, outer
	return true
}

// rotateRight turns outer(inner(a, b), c) into inner(a, outer(b, c)), and returns outer's new index.
func rotateRight(nodes []Node, i int) int {
	outer, inner, last := nodes[i], nodes[i+1], lastChild(nodes, i+1)
	for n := i + 2; n < last; n++ {
		nodes[n-1] = nodes[n]
		nodes[n-1].End--
	}
	inner.field, outer.field, nodes[last].field = outer.field, nodes[last].field, inner.field
	inner.Stop, inner.End, outer.Start = outer.Stop, outer.End, nodes[last].Start
	nodes[i], nodes[last-1] = inner, outer
	return last - 1
}
