package pairfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var errUnfinished = errors.New("broken JSON: the line ends inside its object, which is cut short or pretty-printed")

// lenient accepts what encoding/json does, which takes over twice as long on strings that hold whole sources.
// Half a surrogate pair, which JavaScript's strings may hold, becomes U+FFFD.
var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

// fields takes any JSON type, so that the messages about a wrong one are ours.
type fields struct {
	ID, Repo, Commit, Line, Date             jsontext.Value
	Buggy, Fixed, Path, Language, Op, Filter any
	Kind                                     any
	Exports                                  any `json:"imported_exports"`
}

// decode gives even a record with an error its id, where that can be read.
func decode(line []byte) (r Record) {
	var f fields
	err := json.Unmarshal(line, &f, lenient)
	if f.ID.IsValid(lenient) && utf8.Valid(f.ID) {
		r.RawID = f.ID
	}
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0: // replacing bad bytes would move every offset in the source
		r.Err = errors.New("not UTF-8 text, but binary data or another encoding; it must be JSON Lines in UTF-8")
	case line[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF):
		r.Err = errUnfinished
	case broken && startsWithTwoObjects(line):
		r.Err = errors.New("broken JSON: several objects on one line; each needs a line of its own, ended by LF or CRLF")
	case broken:
		r.Err = fmt.Errorf("broken JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	case line[0] == '[':
		r.Err = errors.New("a JSON array, not a JSON object; each line must be one object")
	case err != nil || line[0] != '{':
		r.Err = errors.New("not a JSON object; each line must be one")
	default:
		r.Err = r.fill(&f)
	}
	return r
}

// startsWithTwoObjects recognises files that were joined without a line end, or whose lines end in CR alone.
func startsWithTwoObjects(line []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), lenient)
	return line[0] == '{' && decoder.SkipValue() == nil && decoder.PeekKind() == '{'
}

func (r *Record) fill(f *fields) (err error) {
	text := func(name string, value any) string {
		text, isText := value.(string)
		if value != nil && !isText {
			err = fmt.Errorf("field %q cannot be a JSON %s", name, kindName(value))
		}
		return text
	}
	r.Buggy, r.Path, r.Language = text("buggy", f.Buggy), text("path", f.Path), text("language", f.Language)
	r.ID, r.Repo, r.Commit, r.Date = label(f.ID), label(f.Repo), label(f.Commit), label(f.Date)
	r.Fixed, r.HasFixed = f.Fixed.(string)
	// Other tools may use these names for other things.
	r.Op, _ = f.Op.(string)
	r.Filter, _ = f.Filter.(string)
	r.Kind, _ = f.Kind.(string)
	r.ImportedExports, _ = f.Exports.(string)
	if f.Buggy == nil {
		return errors.New(`field "buggy" is missing`)
	}
	if line := strings.TrimSpace(label(f.Line)); line != "" {
		// Data frames write 3.0 when some rows have no line.
		number, err := strconv.ParseFloat(line, 64)
		r.Line = int(number)
		if err != nil || r.Line < 1 || float64(r.Line) != number {
			return fmt.Errorf(`field "line" is %.40s, but lines count from 1, in whole numbers`, line)
		}
	}
	return err
}

func kindName(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case float64:
		return "number"
	case []any:
		return "array"
	}
	return "object"
}

// label is a string's text, or any other value's JSON, such as a number's digits. It is empty for null.
func label(value jsontext.Value) (text string) {
	if len(value) > 0 && json.Unmarshal(value, &text, lenient) != nil {
		return string(value)
	}
	return text
}
