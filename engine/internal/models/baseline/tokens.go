package baseline

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token takes the space off a word.
func Token(word string) string { return strings.TrimPrefix(word, " ") }

// Tokens takes the spaces off words, and leaves out the ends of lines.
func Tokens(words []string) []string {
	tokens := make([]string, 0, len(words))
	for _, word := range words {
		if word != "" {
			tokens = append(tokens, Token(word))
		}
	}
	return tokens
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' || r == '#'
}

// IsNumber says whether a token is a number.
func IsNumber(token string) bool { return token != "" && '0' <= token[0] && token[0] <= '9' }

// IsName says whether a token is a name or a keyword.
func IsName(token string) bool {
	return token != "" && !IsNumber(token) && !strings.ContainsFunc(token, func(r rune) bool { return !isNameRune(r) })
}

// IsString says whether a token is a string in quotes.
func IsString(token string) bool { return len(token) >= 2 && (token[0] == '"' || token[0] == '\'') }

// isOperand says whether a token is a name, a keyword or a literal.
func isOperand(token string) bool {
	return IsString(token) || strings.ContainsFunc(token, isNameRune) && token != "${"
}

// wouldMerge says whether two tokens need a space to stay two.
func wouldMerge(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	return isNameRune(last) && isNameRune(first) && right != "${" || last == first && strings.ContainsRune("+-/", last)
}
