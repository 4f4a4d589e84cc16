// Package regex checks the syntax of JavaScript's regular expressions, which esbuild passes through unread.
//
// It follows ECMAScript 2024 with Annex B, the lenient grammar of patterns without the u or v flag.
// The operators of a class under the v flag, and the names of Unicode properties, are not checked.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type parser struct {
	rest          string
	unicode, sets bool // the u or v flag; the v flag
	named         bool // whether \k refers to a group

	groups, highestReference int
	names, references        []string
}

// Check returns the first error in a pattern or its flags.
func Check(pattern, flags string) error {
	for i, flag := range flags {
		if !strings.ContainsRune("dgimsuvy", flag) || strings.ContainsRune(flags[:i], flag) || flag == 'u' && strings.Contains(flags, "v") {
			return fmt.Errorf("invalid flags %q", flags)
		}
	}
	strict := strings.ContainsAny(flags, "uv")
	p := parser{rest: pattern, unicode: strict, sets: strings.Contains(flags, "v"), named: strict}
	err := p.pattern()
	if err == nil && !p.named && len(p.names) > 0 { // one named group changes what \k means, even before it
		p = parser{rest: pattern, named: true}
		err = p.pattern()
	}
	unknown := func(name string) bool { return !slices.Contains(p.names, name) }
	if err == nil && (p.highestReference > p.groups || slices.ContainsFunc(p.references, unknown)) {
		return errors.New("a reference to a group that does not exist")
	}
	return err
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// match consumes an anchored expression, and returns its groups or nil.
func (p *parser) match(expression *regexp.Regexp) []string {
	groups := expression.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

var (
	counts     = regexp.MustCompile(`^\{(\d+)(?:,(\d*))?\}`)
	groupName  = regexp.MustCompile(`^<([\pL$_][\pL\pN\pM$_]*)>`)
	decimal    = regexp.MustCompile(`^[1-9]\d*`)
	octal      = regexp.MustCompile(`^(?:[0-3][0-7]{0,2}|[4-7][0-7]?)`)
	hex        = regexp.MustCompile(`^(?:x([[:xdigit:]]{2})|u([[:xdigit:]]{4}))`)
	codePoint  = regexp.MustCompile(`^u\{([[:xdigit:]]+)\}`)
	control    = regexp.MustCompile(`^c([A-Za-z])`)
	property   = regexp.MustCompile(`^[pP]\{\w+(?:=\w+)?\}`)
	nullEscape = regexp.MustCompile(`^0(?:\D|$)`)
)

func (p *parser) pattern() error {
	var open []bool // for each open group, whether it can be repeated
	for repeatable := false; p.rest != ""; {
		quantified, err := p.quantifier()
		switch {
		case quantified && !repeatable:
			return errors.New("nothing to repeat")
		case quantified, p.skip("|"), p.skip("^"), p.skip("$"), p.skip(`\b`), p.skip(`\B`):
			repeatable = false
		case p.skip("("):
			repeatable, err = p.groupHeader()
			open, repeatable = append(open, repeatable), false
		case p.skip(")"):
			if len(open) == 0 {
				return errors.New("an unmatched )")
			}
			open, repeatable = open[:len(open)-1], open[len(open)-1]
		default:
			repeatable, err = true, p.atom()
		}
		if err != nil {
			return err
		}
	}
	if len(open) > 0 {
		return errors.New("an unterminated group")
	}
	return nil
}

func (p *parser) quantifier() (found bool, err error) {
	if found = p.skip("*") || p.skip("+") || p.skip("?"); !found && p.rest[0] == '{' {
		bounds := p.match(counts)
		if found = bounds != nil; found && bounds[2] != "" && number(bounds[1], 10) > number(bounds[2], 10) {
			err = errors.New("a quantifier's numbers are out of order")
		}
	}
	if found {
		p.skip("?")
	}
	return found, err
}

// number gives the largest value for digits that overflow.
func number(digits string, base int) rune {
	value, _ := strconv.ParseInt(digits, base, 32)
	return rune(value)
}

// groupHeader reads what follows an opening parenthesis.
func (p *parser) groupHeader() (repeatable bool, err error) {
	switch {
	case p.skip("?:"):
		return true, nil
	case p.skip("?="), p.skip("?!"):
		return !p.unicode, nil
	case p.skip("?<="), p.skip("?<!"):
		return false, nil
	case p.skip("?"):
		name := p.match(groupName)
		if name == nil || slices.Contains(p.names, name[1]) {
			return false, errors.New("an invalid group, or a repeated name")
		}
		p.names = append(p.names, name[1])
	}
	p.groups++
	return true, nil
}

func (p *parser) atom() error {
	switch r := p.next(); {
	case r == '[' && p.sets:
		return p.nestedClass()
	case r == '[':
		return p.class()
	case p.unicode && strings.ContainsRune("{}]", r):
		return fmt.Errorf("a lone %c", r)
	case r != '\\':
		return nil
	case p.named && p.skip("k"):
		name := p.match(groupName)
		if name == nil {
			return errors.New(`\k needs the name of a group`)
		}
		p.references = append(p.references, name[1])
		return nil
	case p.unicode && decimal.MatchString(p.rest):
		p.highestReference = max(p.highestReference, int(number(p.match(decimal)[0], 10)))
		return nil
	}
	_, err := p.escape()
	return err
}

// several is the value of an escape such as \d, which stands for more than one character.
const several = -1

// escape reads what follows a backslash, and returns the character that it stands for.
func (p *parser) escape() (rune, error) {
	if p.rest == "" {
		return 0, errors.New("a backslash at the end")
	}
	if digits := p.match(hex); digits != nil {
		return number(digits[1]+digits[2], 16), nil
	} else if letter := p.match(control); letter != nil {
		return rune(letter[1][0] % 32), nil
	} else if !p.unicode || nullEscape.MatchString(p.rest) {
		if digits := p.match(octal); digits != nil {
			return number(digits[0], 8), nil
		}
	} else if digits := p.match(codePoint); digits != nil && number(digits[1], 16) <= unicode.MaxRune {
		return number(digits[1], 16), nil
	} else if digits != nil {
		return 0, errors.New("a code point out of range")
	} else if p.match(property) != nil {
		return several, nil
	}
	if !p.unicode && p.rest[0] == 'c' { // the backslash is then a character of its own
		return '\\', nil
	}
	switch r := p.next(); {
	case strings.ContainsRune("dDsSwW", r):
		return several, nil
	case strings.ContainsRune("btnvfr", r):
		return '\b' + rune(strings.IndexRune("btnvfr", r)), nil
	case p.unicode && !strings.ContainsRune(`^$\.*+?()[]{}|/`, r), p.named && r == 'k':
		return 0, fmt.Errorf(`an invalid escape \%c`, r)
	default:
		return r, nil
	}
}

var errOpenClass = errors.New("an unterminated class")

func (p *parser) class() error {
	for p.skip("^"); !p.skip("]"); {
		low, err := p.classAtom()
		if err != nil {
			return err
		}
		if strings.HasPrefix(p.rest, "-]") || !p.skip("-") {
			continue
		}
		high, err := p.classAtom()
		switch {
		case err != nil:
			return err
		case low == several || high == several:
			if p.unicode {
				return errors.New("a range that ends in a class")
			}
		case low > high, !p.unicode && low > 0xFFFF: // without the flag, such a character is two, and its second starts the range
			return errors.New("a range out of order")
		}
	}
	return nil
}

func (p *parser) classAtom() (rune, error) {
	switch {
	case p.rest == "":
		return 0, errOpenClass
	case p.skip(`\-`):
		return '-', nil
	case p.skip(`\`):
		return p.escape()
	}
	return p.next(), nil
}

// nestedClass only finds the end of a class under the v flag.
func (p *parser) nestedClass() error {
	for depth := 1; depth > 0; {
		if p.rest == "" {
			return errOpenClass
		}
		switch p.next() {
		case '\\':
			p.next()
		case '[':
			depth++
		case ']':
			depth--
		}
	}
	return nil
}
