package codec_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"example.com/tuskless/codec"
	"example.com/tuskless/internal/testkit/short"
)

func TestXZIsCutAtItsBlocks(t *testing.T) {
	var text []byte
	for i := range 60_000 {
		text = fmt.Appendf(text, "line %d of a text that repeats itself\n", i%7)
	}
	file := slices.Concat(fixture(t, "split/threads.xz"), make([]byte, 8), fixture(t, "tools/sha256.xz"), make([]byte, 5000))
	text = append(text, fixture(t, "tools/plain.txt")...)
	blocks := checkCuts(t, codec.XZ{}, file, text)
	for _, block := range blocks {
		if !bytes.HasPrefix(text[block.Key:], []byte(block.data)) {
			t.Errorf("the key %d is not the block's offset", block.Key)
		}
	}
	if len(blocks) != 4 || (codec.XZ{}).CanSplit(fixture(t, "tools/9.xz")) {
		t.Errorf("got %d blocks, or a file of one can be split", len(blocks))
	}
}

func TestDamageInXZBlocks(t *testing.T) {
	short.Skip(t)
	checkDamage(t, codec.XZ{}, fixture(t, "tools/blocks.xz"), fixture(t, "tools/plain.txt"))
}
