package input

// A BadRecordError from [Reader.Next] says that one record cannot be read, and that
// the next call goes on after it. [Reader.Position] is the bad record's. A job that
// skips bad records saves its Text and goes on, and any other job fails.
type BadRecordError struct {
	// Text is the record as a person should see it, with no terminator. It is not borrowed.
	Text []byte
	Err  error
}

func (e *BadRecordError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *BadRecordError) Unwrap() error { return e.Err }
