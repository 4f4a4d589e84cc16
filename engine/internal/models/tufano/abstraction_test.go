package tufano

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
	"github.com/tanto-repair/tanto/slicer"
)

var vocabulary = baseline.NewVocabulary(reserved, strings.Fields("function return new ( ) { } , ; . = < > / length"))

func viewOf(t *testing.T, source string, line, rows int) baseline.View {
	code, err := data.ReadCode(slicer.JavaScript, source)
	if err != nil {
		t.Fatal(err)
	}
	return read(vocabulary, linefeatures.NewLine(code, line, linefeatures.PreparedWindow), rows)
}

func spell(classes []int32) string {
	var words []string
	for _, class := range classes {
		switch at := class - firstPlaceholder; {
		case class < firstPlaceholder:
			words = append(words, []string{"START", "END", "UNKNOWN", "|"}[class])
		case class < reserved:
			words = append(words, fmt.Sprint(strings.Fields("VARIABLE METHOD TYPE STRING NUMBER TAG ATTRIBUTE")[at/perKind], "_", 1+at%perKind))
		default:
			words = append(words, vocabulary.Word(class))
		}
	}
	return strings.Join(words, " ")
}

const source = `other();
function show(list, n) {
  log('a', 7, new Date(), n<list.length);
  return <Row key={n}></Row>;
}
other();`

func TestAFunctionIsAbstractedByKindAndOrder(t *testing.T) {
	const (
		before = "function METHOD_1 ( VARIABLE_1 , VARIABLE_2 ) { |"
		line   = "METHOD_2 ( STRING_1 , NUMBER_1 , new TYPE_1 ( ) , VARIABLE_2 < VARIABLE_1 . length ) ;"
		after  = "| return < TAG_1 ATTRIBUTE_1 = { VARIABLE_2 } > < / TAG_1 > ; | } |"
	)
	v := viewOf(t, source, 3, 100)
	if got, want := []string{spell(v.Inputs[0]), spell(v.Before), spell(v.After)}, []string{before + " " + line + " " + after, before, after + " END"}; !slices.Equal(got, want) {
		t.Errorf("the input, and the output before and after the line, are %q, want %q", got, want)
	}
	// The placeholders are numbered within what is read.
	const cut = "{ | METHOD_1 ( STRING_1 , NUMBER_1 , new TYPE_1 ( ) , VARIABLE_1 < VARIABLE_2 . length ) ; | return < TAG_1"
	if got, want := spell(viewOf(t, source, 3, 24).Inputs[0]), cut; got != want {
		t.Errorf("in 24 rows the input is %s, want %s", got, want)
	}
}

func TestPlaceholdersArePutBack(t *testing.T) {
	v := viewOf(t, source, 3, 100)
	tokens := strings.Fields("return show ( 'a' , list . length , Row , 7 )")
	if got := v.Decode(v.Encode(tokens)); !reflect.DeepEqual(got, [][]string{tokens}) {
		t.Errorf("%q comes back as %q", tokens, got)
	}
	// The second is in the file, but not in the function.
	for _, class := range []int32{placeholder(method, 2), v.Encode([]string{"other"})[0], lineEnd} {
		if v.CanWrite(class) || v.Decode([]int32{class}) != nil {
			t.Errorf("%s stands for no token, but can be written", spell([]int32{class}))
		}
	}
}

func TestNamesPastTheLastPlaceholderAreUnknown(t *testing.T) {
	var names []string
	for i := range perKind + 1 {
		names = append(names, fmt.Sprint("v", i))
	}
	if got := spell(viewOf(t, strings.Join(names, ","), 1, 100).Inputs[0]); !strings.HasSuffix(got, "VARIABLE_30 , UNKNOWN |") {
		t.Errorf("the input is %s", got)
	}
}
