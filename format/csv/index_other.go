//go:build !amd64 || purego

package csv

func (*index) addQuickly([]byte, uint32, dialect) bool { return false }
