package features

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// origin says what kind of change an edit is. The model is told, so that it can learn from all of them.
type origin uint8

const (
	realFix   origin = iota
	anyChange        // was mined by a wider filter, and need not repair anything
	mutantFix        // undoes an injected bug
	origins
)

type stage uint8

const (
	verdictStage stage = iota
	moveStage
	valueStage
	startStage
	endStage
	pieceStage
	done
)

// The options of the first choice, which is whether the line is broken.
const (
	Sound = iota
	Broken
)

// optionKinds tells the options of different stages apart.
const (
	copyOption = iota
	spellOption
	startOption
	endOption
	wordOption
	finishOption
	casingPiece
	bytePiece
	wordPiece
	optionKinds
)

// PartialEdit is an edit of which some choices are made.
type PartialEdit struct {
	edit   data.Edit
	stage  stage
	origin origin
	speller
}

// Result returns the edit once every choice is made. Its op is None if the line is sound.
func (p PartialEdit) Result() (edit data.Edit, complete bool) { return p.edit, p.stage == done }

// Candidates are the classes of one choice: the vocabulary's [Vocabulary.Pieces], and then the options.
type Candidates struct {
	// Options has each option's features.
	Options Bags
	// Open says whether the pieces may be chosen.
	Open bool
	// texts holds what each option writes, where it writes anything.
	texts []string
}

// Start returns a fix with no choice made, and the decoder's input for its first choice.
func Start() (PartialEdit, []ID) { return PartialEdit{}, []ID{nextStage.is(int(verdictStage))} }

// Candidates lists those of an edit's next choice.
func (c *Context) Candidates(p PartialEdit) *Candidates {
	out := &Candidates{}
	c.listCandidates(out, p)
	return out
}

// listCandidates overwrites out.
func (c *Context) listCandidates(out *Candidates, p PartialEdit) {
	out.Options.truncate(0)
	out.Open, out.texts = false, out.texts[:0]
	switch p.stage {
	case verdictStage:
		out.Options.end(verdictGiven.is(Sound))
		out.Options.end(verdictGiven.is(Broken))
	case moveStage:
		for _, move := range c.moves {
			c.describeMove(&out.Options, move)
		}
	case valueStage:
		c.listValues(out, p.edit)
	case startStage:
		c.listStarts(out, p)
	case endStage:
		c.listEnds(out, p)
	case pieceStage:
		c.listPieces(out, p)
	}
}

func (c *Context) describeMove(to *Bags, move data.Edit) {
	f, v := c.file, c.file.vocabulary
	to.add(moveMade.is(int(move.Op)), c.pointTo(move.Node))
	if move.Type != "" {
		to.add(v.typeFeature(writtenType, v.typeNumbers[move.Type]))
	}
	if move.Op == data.RepType {
		to.add(kindUses.about(f.countKind(move.Type)))
	}
	if move.Op == data.AddNode {
		next, position := move.Node+1, 0
		if move.Sibling >= 0 {
			next, position = f.tree.Nodes[move.Sibling].End, 1
			to.add(c.pointTo(move.Sibling))
		}
		if next < f.tree.Nodes[move.Node].End {
			position += 2
		}
		to.add(gapAt.is(position))
	}
	to.end()
}

// Ends reports whether a choice would complete an edit.
func (c *Context) Ends(p PartialEdit, from *Candidates, class int) bool {
	option := class - c.file.vocabulary.Pieces()
	switch p.stage {
	case verdictStage:
		return option == Sound
	case moveStage:
		return !takesValue(c.moves[option])
	case valueStage:
		return from.texts[option] != ""
	}
	return p.stage == pieceStage && option == 0
}

func takesValue(move data.Edit) bool { return move.Op == data.AddNode || move.Op == data.RepVal }

// Accepts reports whether a finished edit has a value that fits, if it needs one.
func (c *Context) Accepts(e data.Edit) bool { return !takesValue(e) || c.file.accepts(e) }

// Choose makes a choice, and returns the decoder's input for the next one.
func (c *Context) Choose(p PartialEdit, from *Candidates, class int) (PartialEdit, []ID) {
	option := class - c.file.vocabulary.Pieces()
	var input []ID
	if option >= 0 {
		input = append(make([]ID, 0, 2*usualBagSize), from.Options.At(option)...)
	}
	chosen, ends := p.stage, c.Ends(p, from, class)
	p.stage = min(chosen+1, pieceStage)
	switch chosen {
	case verdictStage:
		input = []ID{originOfEdit.is(int(p.origin))}
	case moveStage:
		p.edit = c.moves[option]
	case valueStage:
		p.edit.Value, p.old = from.texts[option], split(c.file.oldValue(p.edit).text)
	case startStage:
		p.start = option
	case endStage:
		p.end, p.cursor = p.start+option, p.start
	case pieceStage:
		input = c.choosePiece(&p, from, class, input)
	}
	if ends {
		p.stage = done
		return p, nil
	}
	if p.stage > valueStage {
		input = append(input, c.pointTo(p.edit.Node))
	}
	if p.stage == pieceStage {
		input = append(input, p.progress()...)
	}
	return p, append(input, nextStage.is(int(p.stage)))
}

// labelChoice returns the class that leads towards the true edit, or -1 if none does.
func (c *Context) labelChoice(p PartialEdit, from *Candidates, truth data.Edit) int {
	option := -1
	switch p.stage {
	case verdictStage:
		option = Broken
		if truth.Op == data.None {
			option = Sound
		}
	case moveStage:
		truth.Value = ""
		option = slices.Index(c.moves, truth)
	case valueStage:
		option = slices.Index(from.texts, truth.Value)
		if option < 0 {
			option = slices.Index(from.texts, "")
		}
	case startStage:
		option, _ = commonEnds(p.old, split(truth.Value))
	case endStage:
		_, suffix := commonEnds(p.old, split(truth.Value))
		option = len(p.old) - suffix - p.start
	case pieceStage:
		return c.labelPiece(p, from, truth.Value)
	}
	if option < 0 || option >= from.Options.Len() {
		return -1
	}
	return c.file.vocabulary.Pieces() + option
}
