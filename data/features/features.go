package features

import "math/bits"

// An ID names one vector that a slot sums: its top two bits are the Role, and the rest a row of that role's table.
type ID uint16

// Role says which table an ID points into.
type Role uint8

const (
	Feature   Role = iota
	Word           // a row of the word table
	OtherWord      // the same table, for the words that a slot is compared with
	Row            // the encoder's result for a row of the scene
	Roles

	indexBits = 14
)

// Role returns the ID's table.
func (id ID) Role() Role { return Role(id >> indexBits) }

// Index returns the ID's row in its table.
func (id ID) Index() int32 { return int32(id & (1<<indexBits - 1)) }

func (r Role) at(index int) ID { return ID(r)<<indexBits | ID(index) }

// Slots are lists of IDs. The model sums each list into one vector.
type Slots struct {
	ends []int32
	ids  []ID
}

// Len counts the slots.
func (s *Slots) Len() int { return len(s.ends) }

// At returns one slot.
func (s *Slots) At(i int) []ID {
	if i == 0 {
		return s.ids[:s.ends[0]]
	}
	return s.ids[s.ends[i-1]:s.ends[i]]
}

// add extends the open slot, and end closes it.
func (s *Slots) add(ids ...ID) { s.ids = append(s.ids, ids...) }
func (s *Slots) end(ids ...ID) { s.add(ids...); s.ends = append(s.ends, int32(len(s.ids))) }

func (s *Slots) keep(count int) { s.ends, s.ids = s.ends[:count], s.ids[:s.ends[count-1]] }

// A family is a run of features of which a slot has at most one.
type family struct{ first, size int }

// is takes the last feature for all values past it.
func (f family) is(value int) ID { return ID(f.first + max(0, min(value, f.size-1))) }

// about tells 0 to 3 apart, and larger counts by their power of two.
func (f family) about(count int) ID {
	if count > 3 {
		count = 1 + bits.Len(uint(count))
	}
	return f.is(count)
}

func (f family) when(holds bool) ID {
	if holds {
		return f.is(1)
	}
	return f.is(0)
}

// fixedFeatures counts the families' features. Those of node types follow them.
var fixedFeatures int

func newFamily(size int) family {
	fixedFeatures += size
	return family{fixedFeatures - size, size}
}

// The order is part of the format of stored weights.
var (
	// Rows.
	fileSize      = newFamily(8)
	linesAbove    = newFamily(8)
	linesBelow    = newFamily(8)
	leafFromStart = newFamily(6)
	leafFromEnd   = newFamily(6)
	subtreeSize   = newFamily(9)
	valueUses     = newFamily(8)
	valueLength   = newFamily(9)
	valueCasing   = newFamily(int(casings))
	valueSort     = newFamily(int(sorts))
	constantValue = newFamily(len(constants))
	bindingState  = newFamily(int(bindings))
	leftPairUses  = newFamily(5)
	rightPairUses = newFamily(5)
	leftRivals    = newFamily(5)
	rightRivals   = newFamily(5)
	bothRivals    = newFamily(5)
	lookalikeUses = newFamily(2 * 6)
	rarestWord    = newFamily(commonnesses)
	nearWord      = newFamily(3)
	oftenReplaced = newFamily(8)
	isReassigned  = newFamily(2)
	repeatedAt    = newFamily(10)
	otherArities  = newFamily(3 * 3 * 3)

	// The decoder's inputs.
	stageAsked    = newFamily(int(done))
	originOfEdit  = newFamily(int(origins))
	piecesWritten = newFamily(maxPieces + 1)
	casingAhead   = newFamily(2 * int(casings))
	spanLeft      = newFamily(4)

	// Options.
	verdictGiven  = newFamily(2)
	moveMade      = newFamily(5)
	kindUses      = newFamily(6)
	gapAt         = newFamily(4)
	optionSort    = newFamily(int(optionSorts))
	optionRank    = newFamily(8)
	remembered    = newFamily(8)
	slipsFromOld  = newFamily(far + 1)
	bytesRemoved  = newFamily(7)
	bytesAdded    = newFamily(7)
	bytesKept     = newFamily(7)
	wordsKept     = newFamily(4)
	wordsChanged  = newFamily(3 * 3)
	sortChange    = newFamily(int(sorts * sorts))
	contextMatch  = newFamily(matchLengths * matchLengths)
	sameTypeUses  = newFamily(6)
	usedAbove     = newFamily(11)
	usedBelow     = newFamily(11)
	scopeState    = newFamily(int(reaches))
	scopeDepth    = newFamily(5)
	likeNeighbour = newFamily(3 * 3)
	likeLine      = newFamily(3)
	likeOwner     = newFamily(3)
	hasTwin       = newFamily(2)
	isImported    = newFamily(2)

	// Options of the speller.
	segmentClasses = newFamily(int(classes * classes))
	fromStart      = newFamily(7)
	fromEnd        = newFamily(7)
	spanLength     = newFamily(7)
	wordUses       = newFamily(6)
	wordRepeats    = newFamily(2)
	wordNearby     = newFamily(9)
	wordSource     = newFamily(int(wordSources))
	resultState    = newFamily(3)
)

// A node type has one feature for each part that it can play.
type typePart int

const (
	ownType typePart = iota
	parentType
	grandparentType
	statementType
	writtenType
	typeParts
)

// constants are the values that a file need not hold for them to be offered.
var constants = [...]string{
	"true", "false", "null", "undefined", "this", "0", "1", "2", "10", `""`, "[]", "{}", "()",
	"+", "-", "*", "/", "%", "**", "<<", ">>", ">>>", "&", "|", "^", "&&", "||", "??", "<", "<=", ">", ">=",
	"==", "!=", "===", "!==", "in", "instanceof", "=", "+=", "-=", "*=", "/=", "|=", "&=", "||=", "??=",
	"!", "~", "++", "--", "typeof", "void", "delete",
	"async", "static", "get", "set", "?.", "await", "default", "break", "continue", "return", "debugger", `"use strict"`,
}

var constantNumbers = func() map[string]int {
	numbers := map[string]int{}
	for i, value := range constants {
		numbers[value] = i
	}
	return numbers
}()
