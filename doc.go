// Package tuskless runs MapReduce jobs.
//
//	files → input.Format → splits → input.Reader → Mapper → partition, combine, sort
//	      → shuffle → merge, group → Reducer → output.Format → commit
//
// A [Job] names a part for each arrow. [Define] gives it a name and
// parameters, and [Definition.Run] runs it: on this machine's cores, or through
// a cluster's engine. Package [example.com/tuskless/program] turns it into a
// command.
//
// # Keys and values
//
// Between map and reduce, keys and values may be booleans, integers, floats,
// strings, byte slices, [time.Time], [math/big.Int], types with AppendBinary and
// UnmarshalBinary methods, and arrays, slices, maps, pointers and structs of
// these. A type such as "type Day time.Time" works as the one it is defined from.
// A struct's fields must be exported, and a type that holds itself needs the two
// methods.
//
// Keys sort by value: strings by their bytes, structs field by field, maps as
// their sorted entries, and pointers by what they point to, with nil first. The
// tag `tuskless:"desc"` turns a field's order around. Equal values are one key:
// -0.0 becomes 0.0, an empty map becomes nil, and a time is turned into UTC.
//
// Byte slices in keys and values are borrowed, as with [bufio.Scanner]: they
// are valid until the next record, so copy what you keep. [Context.Emit] makes
// its own copy. Strings are yours to keep. Under go test, expired bytes are
// overwritten, so that a small test shows a slice that was kept.
//
// # Order
//
// A reducer gets its keys in order, and the values of one key in input order:
// files as listed, then offset. If the job's own code is deterministic, its
// output does not depend on threads, memory, split size, retries or where it
// runs.
package tuskless
