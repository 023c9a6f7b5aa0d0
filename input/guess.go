package input

import "errors"

// ErrWrongCut is matched by the error of a reader that has found a guess about a
// split's start to be wrong. See [Env.Guess].
var ErrWrongCut = errors.New("a guess about where a split's first record starts was wrong")
