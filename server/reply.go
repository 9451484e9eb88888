package server

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/redcon"
)

// ErrNil is what a [Reply] gives for a missing value, such as GET's of a missing key.
var ErrNil = errors.New("nil reply")

// Error is a command's refusal. Its text is the one that clients get, and starts
// with a code such as ERR or WRONGTYPE.
type Error string

func (e Error) Error() string { return string(e) }

// Reply is the result of a command. Its methods return the value as one type, or
// an error: the command's own, [ErrNil], or that the value is of another type.
type Reply struct {
	value redcon.RESP
	err   error
}

// nextReply takes the first reply off wire. Commands after SHUTDOWN have none.
func nextReply(wire []byte) (first Reply, rest []byte) {
	size, value := redcon.ReadNextRESP(wire)
	switch {
	case size == 0:
		return Reply{err: ErrClosed}, nil
	case value.Type == redcon.Error:
		return Reply{err: Error(value.Data)}, wire[size:]
	}
	return Reply{value: value}, wire[size:]
}

// Err returns the command's error. A missing value is none.
func (r Reply) Err() error { return r.err }

// Bytes returns a string, a status or the digits of an integer.
func (r Reply) Bytes() ([]byte, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	if r.value.Type == redcon.Array {
		return nil, errors.New("the reply is a list")
	}
	return slices.Clip(r.value.Data), nil
}

// Text is Bytes as a string.
func (r Reply) Text() (string, error) {
	p, err := r.Bytes()
	return string(p), err
}

// Texts returns a list of strings, such as the reply of SMEMBERS.
func (r Reply) Texts() ([]string, error) { return listOf(r, Reply.Text) }

// Ints returns a list of integers, such as the reply of BITMAP.RANGE.
func (r Reply) Ints() ([]int64, error) { return listOf(r, Reply.Int) }

func listOf[T any](r Reply, convert func(Reply) (T, error)) ([]T, error) {
	list, err := r.List()
	if err != nil {
		return nil, err
	}
	values := make([]T, len(list))
	for i, element := range list {
		if values[i], err = convert(element); err != nil {
			return nil, fmt.Errorf("element %d: %w", i, err)
		}
	}
	return values, nil
}

// Int returns an integer, or a string that holds one.
func (r Reply) Int() (int64, error) {
	p, err := r.Bytes()
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(string(p), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the reply %.40q is not an integer", p)
	}
	return n, nil
}

// Bool returns the integers 1 and 0 as true and false.
func (r Reply) Bool() (bool, error) {
	n, err := r.Int()
	if n != 0 && n != 1 {
		return false, fmt.Errorf("the reply %d is neither 0 nor 1", n)
	}
	return n == 1, err
}

// List returns the elements of an array or a set. Those of a map are its names
// and values in turn.
func (r Reply) List() ([]Reply, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	if r.value.Type != redcon.Array {
		return nil, fmt.Errorf("the reply %.40q is not a list", r.value.Data)
	}
	list, rest := make([]Reply, r.value.Count), r.value.Data
	for i := range list {
		list[i], rest = nextReply(rest)
	}
	return list, nil
}

// Field returns the value under a name in a map, such as "streak" in the reply
// of CHECKIN.SIGN. That carries any error on.
func (r Reply) Field(name string) Reply {
	list, err := r.List()
	if err != nil {
		return Reply{err: err}
	}
	for i := 0; i+1 < len(list); i += 2 {
		if p, err := list[i].Bytes(); err == nil && string(p) == name {
			return list[i+1]
		}
	}
	return Reply{err: fmt.Errorf("the reply has no field %q", name)}
}

func (r Reply) check() error {
	if r.err == nil && (r.value.Count < 0 || r.value.Type == redcon.Bulk && r.value.Data == nil) {
		return ErrNil
	}
	return r.err
}
