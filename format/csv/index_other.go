//go:build !amd64 || purego

package csv

func (*index) addQuickly([]byte, uint32, dialect) bool { return false }

func countAny(text []byte, set [4]byte) int { return countAnyPlainly(text, set) }
