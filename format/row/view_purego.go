//go:build purego

package row

func asString(text []byte) string { return string(text) }
