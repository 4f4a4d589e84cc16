package features

import "github.com/tanto-repair/tanto/data/internal/infer"

// spanFeatures counts the features of a model with spans, without those of node types. It has the
// families of features.go too, and its own start after them.
var spanFeatures = firstSpanFeature

const firstSpanFeature = 576

func newSpanFamily(size int) family {
	spanFeatures += size
	return family{spanFeatures - size, size}
}

// longestMatch is the most tokens over which the surroundings of two places are compared, on each side.
const longestMatch = 5

// The order is part of the format of stored weights.
var (
	// Rows.
	ownMark       = newSpanFamily(len(marks))
	markBefore    = newSpanFamily(len(marks))
	markAfter     = newSpanFamily(len(marks))
	tokenForm     = newSpanFamily(int(forms))
	hasTypes      = newSpanFamily(2)
	shownFor      = newSpanFamily(int(reasons))
	inSlice       = newSpanFamily(2)
	definitionsOf = newSpanFamily(4)
	bracketDepth  = newSpanFamily(5)
	valueType     = newSpanFamily(infer.MaxTypes)
	startingType  = newSpanFamily(infer.MaxTypes)
	endingType    = newSpanFamily(infer.MaxTypes)
	expectedType  = newSpanFamily(infer.MaxTypes)
	startingClue  = newSpanFamily(infer.MaxClues)
	endingClue    = newSpanFamily(infer.MaxClues)
	lineClue      = newSpanFamily(infer.MaxClues)
	isStandard    = newSpanFamily(2)
	// How far the best other place with the same token, and the best one with another, agree on the left and on the right.
	afterSameTokens  = newSpanFamily((longestMatch + 1) * (longestMatch + 1))
	beforeSameTokens = newSpanFamily((longestMatch + 1) * (longestMatch + 1))
	betweenSame      = newSpanFamily(2 * 7)
	likelyMark       = newSpanFamily(len(marks))
	alignment        = newSpanFamily(int(alignments))
	lineSimilarity   = newSpanFamily(6)

	// The decoder's inputs.
	nextSpanStage = newSpanFamily(int(finished))
	changeOrigin  = newSpanFamily(5)
	spansMade     = newSpanFamily(MaxSpans)
	tokensWritten = newSpanFamily(7)
	tokensLeft    = newSpanFamily(6)
	netNesting    = newSpanFamily(7)
	innerBracket  = newSpanFamily(len(marks))
	removedMark   = newSpanFamily(len(marks))
	likelyMatch   = newSpanFamily((longestMatch + 1) * 4)

	// Options.
	spanVerdict     = newSpanFamily(3)
	actionTaken     = newSpanFamily(int(actionKinds))
	tokensSkipped   = newSpanFamily(8)
	spanNesting     = newSpanFamily(5)
	coversLines     = newSpanFamily(4)
	matchAround     = newSpanFamily((longestMatch + 1) * (longestMatch + 1))
	longerPairUses  = newSpanFamily(5)
	sameSlotUses    = newSpanFamily(5)
	placeInEdit     = newSpanFamily(2 * int(places))
	typeAgreement   = newSpanFamily(3 * 3)
	knownToFit      = newSpanFamily(3 * 2)
	listedAt        = newSpanFamily(8)
	isCalledFor     = newSpanFamily(2)
	phraseLength    = newSpanFamily(7)
	changesAnything = newSpanFamily(2)
	readsAsCode     = newSpanFamily(2)
	confusedWithOld = newSpanFamily(2)

	// A feature that is added in this room leaves stored weights their shapes, so that training can go on from them.
	_ = newSpanFamily(188)
)

// A node type has one feature for each way in which it can be related to a token or a span.
type tokenTypePart int

const (
	ownerType tokenTypePart = iota
	ownerParentType
	ownerGrandparentType
	enclosingStatementType
	startingNodeType // of the largest node that starts with the token
	endingNodeType
	coveredNodeType // of the node that a span covers exactly
	tokenTypeParts
)

// pairOfMatches takes two lengths of up to longestMatch.
func pairOfMatches(f family, left, right int) ID { return f.is(left*(longestMatch+1) + right) }
