package jsonl

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"example.com/tuskless/input"
)

var (
	errArray = errors.New("the file is one JSON array, but JSON Lines has an object on each line; " +
		"convert it, as with jq -c '.[]'")
	errIndented = errors.New("the file's first JSON object spans several lines, but JSON Lines has each on one line; " +
		"convert it, as with jq -c '.'")
)

// checkLayout refuses a file that is JSON but not JSON Lines. Its tasks could only
// report bad lines, or skip them all.
func checkLayout(in *input.Stream) (input.FilePlan, error) {
	const headSize = 4 << 10
	text, err := in.Text()
	if err != nil {
		return input.FilePlan{}, err
	}
	head, err := io.ReadAll(io.LimitReader(text, headSize))
	if err != nil {
		return input.FilePlan{}, err
	}
	return input.FilePlan{}, layoutError(string(head))
}

// layoutError judges a file by the JSON value that it starts with, which head may cut
// short. If only the first line is at fault, that is left for the reader to report.
func layoutError(head string) error {
	head = strings.TrimLeft(head, byteOrderMark+whiteSpace)
	head = strings.ReplaceAll(strings.ReplaceAll(head, "NaN", "0"), "Infinity", "0")
	var first json.RawMessage
	err := json.NewDecoder(strings.NewReader(head)).Decode(&first)
	value := string(first)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		value = head
	} else if err != nil {
		return nil
	}
	var later string // the value's lines after its first
	if end := strings.IndexAny(value, "\r\n"); end >= 0 {
		later = strings.TrimLeft(value[end:], "\r\n")
	}
	switch alone := strings.TrimLeft(head[len(value):], whiteSpace) == ""; {
	case value[0] == '[' && (alone || later != ""):
		return errArray
	case value[0] != '{' || later == "":
		return nil
	case err != nil && later[0] == '{' && !strings.ContainsAny(strings.TrimSpace(later), "\r\n"):
		return nil // a line that was cut short, and then a whole one
	}
	return errIndented
}
