package infer

import "math/bits"

// Clue is something that a node's surroundings say about it. Stored weights depend on the numbers, which are under MaxClues.
type Clue uint8

// MaxClues bounds the numbers of clues.
const MaxClues = 96

// The clues, which docs/clues.md explains. Add new ones at the end.
const (
	Undeclared Clue = iota
	UndeclaredOnce
	LacksThis
	NamedLikeMember
	StandardName
	NearStandard
	KnownMember
	UnknownMember
	UnlistedMember
	NearMember
	MemberOfOtherType
	NotExported
	NoDefaultExport
	DefaultNamedLikeExport
	KnownString
	UnknownString
	NearString

	NeverRead
	UnusedParameter
	NeverReassigned
	NeverAssigned
	ConstantAssigned
	Shadows
	UsedBeforeDeclaration
	InnerLoopVariable
	OuterLoopVariable
	OtherLoopsVariable

	MayBeNull
	Guarded
	NullHere
	InvertedGuard
	OptionalElsewhere
	TestedElsewhere
	TestedAfterUse

	PromiseAsValue
	FloatingPromise
	AwaitedElsewhere
	NotAwaitedElsewhere
	AwaitsNoPromise
	InAsync
	AwaitOutsideAsync
	LacksAsync
	AsyncWithoutAwait
	AsyncCallbackIgnored

	LacksNew
	ConstructedElsewhere
	NotConstructible
	CalledElsewhere
	NotCalledElsewhere
	NotCallable
	FunctionAsValue
	CallForFunction
	TooFewArguments
	FewerThanParameters
	TooManyArguments
	ArityDiffers
	NamedLikeOwnParameter
	NamedLikeOtherParameter
	LacksSpread

	LacksReturn
	ReturnsOnSomePaths
	LacksExit
	ResultDiscarded
	ErrorNotThrown
	VoidUsed
	TypeMismatch
	LooseMismatch
	LacksKeys

	AssignmentAsCondition
	IdenticalOperands
	Repeated
	ConstantCondition
	IndexAsCondition
	SuspectOperator
	BoundWithinLength
	BoundPastLength
	IndexPastEnd
	LoopSkipsEnd
	LoopDirection
	WrongLoopKind
	FallsThrough
	Unreachable
	TemplateInQuotes
	SortsNumbersAsText
	LosesThis

	LacksDependencies
	UnlistedDependency
	LacksDependencyList
	LacksKey
	StateMutated
	SetsStateInRender

	NullAtFirst
	NamedLikeUnread
	clueCount
)

// These fail to compile if there are too many.
const _, _ = MaxClues - clueCount, MaxTypes - typeCount

// clueSet collects the clues of one node.
type clueSet [2]uint64

func (s *clueSet) add(clue Clue) { s[clue/64] |= 1 << (clue % 64) }

func (s *clueSet) addIf(clue Clue, holds bool) {
	if holds {
		s.add(clue)
	}
}

// Clues appends those of a node, in the order of their numbers.
func (f *File) Clues(to []Clue, n int) []Clue {
	var found clueSet
	f.findClues(&found, n)
	for i, word := range found {
		for ; word != 0; word &= word - 1 {
			to = append(to, Clue(64*i+bits.TrailingZeros64(word)))
		}
	}
	return to
}

func (f *File) findClues(s *clueSet, n int) {
	switch kind := f.kind(n); kind {
	case "identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		f.memberClues(s, n)
		if !f.tree.NamesVariable(n) {
			return
		}
		f.variableClues(s, n)
		if f.tree.Declaration(n) != n && kind != "shorthand_property_identifier_pattern" {
			f.referenceClues(s, n)
			f.valueClues(s, n)
		}
		s.addIf(Repeated, kind != "identifier" && f.repeatsKey(n))
	case "type_identifier":
		f.variableClues(s, n)
	case "property_identifier", "private_property_identifier":
		f.memberClues(s, n)
		s.addIf(Repeated, f.repeatsKey(n))
	case "member_expression", "subscript_expression":
		f.referenceClues(s, n)
		f.valueClues(s, n)
	case "call_expression", "new_expression":
		f.callClues(s, n)
		f.nullClues(s, n)
		f.valueClues(s, n)
	case "string", "jsx_string":
		f.stringClues(s, n)
		f.valueClues(s, n)
	case "template_text":
		s.addIf(TemplateInQuotes, f.lacksDollar(n))
	case "type_annotation":
		f.annotationClues(s, n)
	case "arguments":
		f.arityClues(s, f.parent(n))
	case "operator":
		f.operatorClues(s, f.parent(n))
	case "binary_expression", "assignment_expression", "unary_expression", "update_expression", "ternary_expression":
		f.operatorClues(s, n)
		f.valueClues(s, n)
	case "await_expression":
		f.awaitClues(s, n)
		f.nullClues(s, n)
		f.valueClues(s, n)
	case "arrow_function", "function_expression":
		f.functionClues(s, n)
		f.valueClues(s, n)
	case "function_declaration", "method_definition":
		f.functionClues(s, n)
	case "keyword":
		if f.text(n) == "async" {
			f.asyncClues(s, f.parent(n))
		}
	case "this":
		holder, _ := f.thisHolder(n)
		s.addIf(LosesThis, f.losesThis(holder))
	case "array":
		s.addIf(LacksDependencies, len(f.missingDependencies(n)) > 0)
		f.valueClues(s, n)
	case "object":
		s.addIf(LacksKeys, len(f.missingKeys(n, f.expected(n))) > 0)
		f.valueClues(s, n)
	case "jsx_opening_element", "jsx_self_closing_element":
		s.addIf(LacksKeys, len(f.missingKeys(n, f.attributes(n))) > 0)
		s.addIf(LacksKey, f.lacksKey(n))
	case "number", "boolean", "template_string", "jsx_element":
		f.valueClues(s, n)
	default:
		f.statementClues(s, n)
	}
}
