// Package settings reads Hadoop's -D settings, under their old and new names,
// and turns them into typed options.
package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"example.com/tuskless/internal/secret"
)

// Values are settings as they were typed, by their new names. The getters take
// either name and expand ${…}. To the getters of numbers and booleans an empty
// value is no value.
type Values map[string]string

// Set gives a setting its value. An old name and its new name are one setting.
func (v Values) Set(name, value string) { v[newName(strings.TrimSpace(name))] = value }

// Assign is Set for the argument of -D: a name, "=" and a value.
func (v Values) Assign(assignment string) error {
	name, value, ok := strings.Cut(assignment, "=")
	if !ok || strings.TrimSpace(name) == "" {
		return fmt.Errorf("setting %q is not of the form name=value", assignment)
	}
	v.Set(name, value)
	return nil
}

// Lookup returns a setting's value, which may be empty, and whether it is set.
func (v Values) Lookup(name string) (string, bool) {
	value, ok := v[newName(name)]
	e := expansion{values: v, secret: secret.OfStorage(name)}
	return e.expand(value), ok
}

// String returns a setting's value, even an empty one, or fallback if it is not
// set.
func (v Values) String(name, fallback string) string {
	if value, ok := v.Lookup(name); ok {
		return value
	}
	return fallback
}

// Int returns a whole number, written in decimal or with 0x in hex.
func (v Values) Int(name string, fallback int) (int, error) {
	return get(v, name, fallback, parseInt)
}

// Size returns a number of bytes, which may have a unit, as in 128m.
func (v Values) Size(name string, fallback int64) (int64, error) {
	return get(v, name, fallback, ParseSize)
}

// Bool returns true or false, written in any case.
func (v Values) Bool(name string, fallback bool) (bool, error) {
	return get(v, name, fallback, parseBool)
}

func get[T any](v Values, name string, fallback T, parse func(string) (T, error)) (T, error) {
	text := v.String(name, "")
	if strings.TrimSpace(text) == "" {
		return fallback, nil
	}
	value, err := parse(strings.TrimSpace(text))
	if err != nil {
		return fallback, &Error{newName(name), text, err}
	}
	return value, nil
}

// An Error is a setting whose value is malformed or refused.
type Error struct {
	Name, Value string
	Err         error
}

func (e *Error) Error() string {
	return fmt.Sprintf("setting %s=%q: %v", e.Name, Values{newName(e.Name): e.Value}.Shown(e.Name), e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func parseInt(text string) (int, error) {
	base := 10 // also after a leading zero
	if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(text, "-")), "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(text, base, 0)
	if err != nil {
		return 0, errors.New("want a whole number")
	}
	return int(n), nil
}

// ParseSize reads a number of bytes, such as 4096, 0x1000, 4k or 1.5GiB. Units
// are powers of 1024.
func ParseSize(text string) (int64, error) {
	if n, err := parseInt(text); err == nil && n >= 0 {
		return int64(n), nil // exact, where RAMInBytes goes through a float
	}
	// What a float too large for an int64 converts to depends on the CPU.
	if size, err := units.RAMInBytes(text); err == nil && size > 0 && size < 1<<62 {
		return size, nil
	}
	return 0, errors.New("want a size, such as 1048576, 128m or 2GiB")
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, errors.New("want true or false")
}
