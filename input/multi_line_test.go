package input_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
)

var entries = input.MultiLine{Starts: func(line []byte) bool { return bytes.HasPrefix(line, []byte("#")) }}

func TestMultiLineRecordsSurviveEveryCut(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		ending := []string{"\n", "\r\n"}[seed%2]
		var text string
		var want []inputtest.Record
		for range 1 + random.IntN(12) {
			line := []string{"#", "# entry", "  at #1", "", "caused by"}[random.IntN(5)]
			if want == nil || strings.HasPrefix(line, "#") {
				want = append(want, inputtest.Record{Key: fmt.Sprint(len(text)), Value: line})
			} else {
				want[len(want)-1].Value += "\n" + line
			}
			text += line + ending
		}
		if err := inputtest.TestFormat(entries, inputtest.Sample{Files: map[string]string{"log": text}, Want: want}); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAMultiLineRecordMustFitInMemory(t *testing.T) {
	sample := inputtest.Sample{Files: map[string]string{"log": "#\n" + strings.Repeat("more\n", 9)}, Env: input.Env{MaxRecord: 20}}
	if err := inputtest.TestFormat(entries, sample); !errors.Is(err, input.ErrRecordTooLarge) {
		t.Errorf("got %v", err)
	}
}
