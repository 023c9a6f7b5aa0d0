//go:build !amd64 || purego

package csv

func (*index) addQuickly([]byte, uint32, dialect) bool { return false }

func countSpecial(text []byte, delimiter byte) int { return countSpecialPlainly(text, delimiter) }
