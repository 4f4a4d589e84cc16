package features

import (
	"math/bits"
	"slices"
)

// An ID names one vector: a row of one of the tables.
type ID uint16

// Table is a matrix that IDs point into.
type Table uint8

// The tables, and their count.
const (
	Feature   Table = iota // the embeddings of features
	Word                   // the embeddings of words
	OtherWord              // the same, for the words that a candidate is compared with
	Row                    // the encoder's output for each row of the context
	Tables
)

const indexBits = 14

// Table returns the ID's table.
func (id ID) Table() Table { return Table(id >> indexBits) }

// Index returns the ID's row in its table.
func (id ID) Index() int32 { return int32(id & (1<<indexBits - 1)) }

func (t Table) at(index int) ID { return ID(t)<<indexBits | ID(index) }

// Bags are lists of IDs. The model sums each into one vector, as PyTorch's EmbeddingBag does.
type Bags struct {
	ends []int32
	ids  []ID
}

// Len counts the bags.
func (b *Bags) Len() int { return len(b.ends) }

// At returns one bag.
func (b *Bags) At(i int) []ID {
	if i == 0 {
		return b.ids[:b.ends[0]]
	}
	return b.ids[b.ends[i-1]:b.ends[i]]
}

// add extends the open bag.
func (b *Bags) add(ids ...ID) { b.ids = append(b.ids, ids...) }

// end extends the open bag and closes it.
func (b *Bags) end(ids ...ID) {
	b.add(ids...)
	b.ends = append(b.ends, int32(len(b.ids)))
}

// grow makes room for so many more bags of the usual size.
func (b *Bags) grow(count int) {
	b.ends, b.ids = slices.Grow(b.ends, count), slices.Grow(b.ids, count*usualBagSize)
}

// truncate keeps the first bags.
func (b *Bags) truncate(count int) {
	b.ends, b.ids = b.ends[:count], b.ids[:0]
	if count > 0 {
		b.ids = b.ids[:b.ends[count-1]]
	}
}

// A family is a run of features of which a bag has at most one.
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
	valueCategory = newFamily(int(categories))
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
	nextStage     = newFamily(int(done))
	originOfEdit  = newFamily(int(origins))
	piecesWritten = newFamily(maxPieces + 1)
	casingAhead   = newFamily(2 * int(casings))
	spanLeft      = newFamily(4)

	// Options.
	verdictGiven       = newFamily(2)
	moveMade           = newFamily(5)
	kindUses           = newFamily(6)
	gapAt              = newFamily(4)
	optionKind         = newFamily(int(optionKinds))
	optionRank         = newFamily(8)
	replacedByProjects = newFamily(8)
	distanceFromOld    = newFamily(far + 1)
	bytesRemoved       = newFamily(7)
	bytesAdded         = newFamily(7)
	bytesKept          = newFamily(7)
	wordsKept          = newFamily(4)
	wordsChanged       = newFamily(3 * 3)
	categoryChange     = newFamily(int(categories * categories))
	contextMatch       = newFamily(matchLengths * matchLengths)
	sameTypeUses       = newFamily(6)
	usedAbove          = newFamily(11)
	usedBelow          = newFamily(11)
	scopeState         = newFamily(int(visibilities))
	scopeDepth         = newFamily(5)
	likeNeighbour      = newFamily(3 * 3)
	likeLine           = newFamily(3)
	likeFunction       = newFamily(3)
	hasTwin            = newFamily(2)
	isImported         = newFamily(2)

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

// literalConstants counts those at the start that can stand for any operand: up to {}.
const literalConstants = 12
