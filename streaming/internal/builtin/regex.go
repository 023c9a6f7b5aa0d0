package builtin

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/settings"
)

// A regex is the settings of RegexMapper.
type regex struct {
	Pattern string // which readRegex has checked
	Group   int
}

func readRegex(values settings.Values) (r regex, err error) {
	const patternSetting, groupSetting = "mapreduce.mapper.regex", "mapreduce.mapper.regexmapper..group"
	if r.Pattern = values.String(patternSetting, ""); r.Pattern == "" {
		return r, errors.New("RegexMapper needs a pattern: give -D " + patternSetting + "=PATTERN")
	}
	pattern, err := regexp.Compile(r.Pattern)
	if err != nil {
		return r, &settings.Error{Name: patternSetting, Value: r.Pattern,
			Err: fmt.Errorf("%w; patterns are Go's, with no look-around or back-references", err)}
	}
	if r.Group, err = values.Int(groupSetting, 0); err == nil && (r.Group < 0 || r.Group > pattern.NumSubexp()) {
		err = &settings.Error{Name: groupSetting, Value: strconv.Itoa(r.Group),
			Err: fmt.Errorf("the pattern has groups 0 to %d", pattern.NumSubexp())}
	}
	return r, err
}

// counter emits the group of each match in a value.
func (r regex) counter(values formats.Column, one []byte, emit Emitter) Emitter {
	pattern := regexp.MustCompile(r.Pattern)
	var text []byte
	return func(_, value []byte) error {
		text = values.Get(value).AppendString(text[:0])
		for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
			start, end := match[2*r.Group], match[2*r.Group+1]
			if start < 0 {
				return fmt.Errorf("RegexMapper: group %d has no part in the match %.200q", r.Group, text[match[0]:match[1]])
			}
			if err := emit(text[start:end], one); err != nil {
				return err
			}
		}
		return nil
	}
}
