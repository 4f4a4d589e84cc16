package baseline

import (
	"slices"
	"strings"
)

// The decoders write tokens without the spaces between them, so this file puts those back.

// Align returns, for each element of a changed list, the index of the old one that it stands for, or -1. It is a longest
// common subsequence in which elements that are only alike count for less. Among equal choices it takes the earliest.
func Align[T comparable](old, changed []T, alike func(a, b T) bool) []int {
	match := func(i, j int) int {
		if old[i] == changed[j] {
			return 3
		} else if alike != nil && alike(old[i], changed[j]) {
			return 1
		}
		return 0
	}
	// best[i][j] is the score of old[i:] against changed[j:].
	best := slices.Collect(slices.Chunk(make([]int, (len(old)+1)*(len(changed)+1)), len(changed)+1))
	for i := range slices.Backward(old) {
		for j := range slices.Backward(changed) {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+match(i, j))
		}
	}
	from := slices.Repeat([]int{-1}, len(changed))
	for i, j := 0, 0; i < len(old) && j < len(changed); {
		switch score := match(i, j); {
		case score > 0 && best[i][j] == best[i+1][j+1]+score:
			from[j] = i
			i, j = i+1, j+1
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return from
}

// text joins a new line's tokens. Where two stand for neighbours among the old words, they keep the space that those had.
func text(old []string, tokens []string) string {
	from := Align(Tokens(old), tokens, func(a, b string) bool { return isOperand(a) && isOperand(b) || isBinary(a) && isBinary(b) })
	var joined strings.Builder
	for i, token := range tokens {
		switch {
		case i == 0:
		case wouldMerge(tokens[i-1], token):
			joined.WriteByte(' ')
		case from[i-1] >= 0 && from[i] == from[i-1]+1:
			joined.WriteString(strings.TrimSuffix(old[from[i]], Token(old[from[i]])))
		case isSpacedBefore(tokens, i):
			joined.WriteByte(' ')
		}
		joined.WriteString(token)
	}
	return joined.String()
}

func isBinary(token string) bool {
	return token != "!" && token != "++" && token != "--" && strings.Trim(token, "+-*/%<>=!&|^") == ""
}

func isOneOf(token, list string) bool { return slices.Contains(strings.Fields(list), token) }

// endsValue says whether a token can be the last of an expression, so that a bracket after it makes a call or an index.
func endsValue(token string) bool {
	const beforeValues = "if for while switch catch return typeof await yield in of case else const let var async throw new delete void"
	return token == ")" || token == "]" || isOperand(token) && !isOneOf(token, beforeValues)
}

// isSpacedBefore follows the usual style of JavaScript.
func isSpacedBefore(tokens []string, i int) bool {
	left, right := tokens[i-1], tokens[i]
	inTemplate := strings.Count(strings.Join(tokens[:i], ""), "`")%2 == 1
	switch {
	case inTemplate && (left == "`" || right == "`" || left == "}" || right == "}"):
		return false
	case isOneOf(left, "( [ . ... ! ~ @ ${") || isOneOf(right, ") ] , ; . ${") || left == "{" && right == "}":
		return false
	case right == "?": // the lexer takes ?. as two tokens
		return i+1 == len(tokens) || tokens[i+1] != "."
	case right == ":":
		return isInConditional(tokens[:i])
	case isOneOf(right, "( [ ++ -- !") && endsValue(left):
		return false
	case isOneOf(left, "+ - ++ --"):
		return i >= 2 && endsValue(tokens[i-2])
	}
	return true
}

// isInConditional says whether a colon after some tokens would belong to a question mark, and not to a property or a type.
func isInConditional(tokens []string) bool {
	depth := 0
	for i, token := range slices.Backward(tokens) {
		switch {
		case isOneOf(token, ") ] }"):
			depth++
		case isOneOf(token, "( [ { ${"):
			depth--
		case depth == 0 && token == "?" && i+1 < len(tokens) && tokens[i+1] != ".":
			return true
		}
		if depth < 0 {
			break
		}
	}
	return false
}
