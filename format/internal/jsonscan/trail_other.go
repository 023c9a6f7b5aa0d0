//go:build !amd64 || purego

package jsonscan

func (s *Scanner) follow(from *Place, text []byte, i int, found []Field) (n int, checked bool) {
	return s.followPlain(from, text, i, found), true
}
