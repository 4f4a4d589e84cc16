package regex

import (
	"bytes"
	"encoding/json"
	"math/rand"
	"os/exec"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for literal, valid := range map[string]bool{
		`a{|]}/`: true, `a{2,1}/`: false, `?a/`: false, `a**/`: false, `(?<=a)+/`: false, `(a/`: false, `[z-a]/`: false, `[\d-a]/`: true,
		`[\d-a]/u`: false, `\k<a>/`: true, `\k<a>(?<b>)/`: false, `\p{L}/u`: true, `\a/u`: false, `[[a]--b]/v`: true, `a/gg`: false,
	} {
		pattern, flags, _ := strings.Cut(literal, "/")
		if err := Check(pattern, flags); (err == nil) != valid {
			t.Errorf("/%s: %v", literal, err)
		}
	}
}

func TestCheckAgreesWithNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs node")
	}
	pieces := strings.Fields(`a z 0 9 - , . ^ $ | * + ? ( ( ) ) [ [ ] ] { } {1} {2,1} {1,} (?: (?= (?<! \ \d \b \1 \0 \07 \k \k<n> \c \cA \x4 \x41 \u0041 \u{41} \p{L} \- \/ é`)
	random := rand.New(rand.NewSource(1))
	cases := make([][2]string, 20_000)
	for i := range cases {
		for range 1 + random.Intn(6) {
			cases[i][0] += pieces[random.Intn(len(pieces))]
		}
		cases[i][0] += []string{"", "", "(?<n>a)"}[i%3]
		cases[i][1] = []string{"", "u"}[i%2]
	}
	input, _ := json.Marshal(cases)
	node := exec.Command("node", "-e", `console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(c => { try { return !!RegExp(...c) } catch { return false } })))`)
	node.Stdin = bytes.NewReader(input)
	output, err := node.Output()
	var valid []bool
	if err != nil || json.Unmarshal(output, &valid) != nil || len(valid) != len(cases) {
		t.Fatalf("node: %v: %.100s", err, output)
	}
	for i, c := range cases {
		if err := Check(c[0], c[1]); (err == nil) != valid[i] {
			t.Errorf("/%s/%s: node says %v, and Check %v", c[0], c[1], valid[i], err)
		}
	}
}
