package resp

import (
	"errors"
	"math"
)

const (
	// maxLine bounds an inline request and the line that declares a length.
	maxLine = 64 << 10
	// Past these, Redis calls a declared length invalid whoever sends it.
	maxArgs = math.MaxInt32
	maxBulk = 512 << 20
	// argOverhead is the memory that an argument takes besides its bytes.
	argOverhead = 24
)

// Limits bounds one request.
type Limits struct {
	Args    int // arguments, the command's name included
	Bulk    int // bytes in one argument
	Request int // bytes of memory for the whole request
}

// DefaultLimits returns Redis's limits: 512 MB for a value, 1 GB for a request.
func DefaultLimits() Limits { return Limits{Args: maxArgs, Bulk: maxBulk, Request: 1 << 30} }

// UnauthenticatedLimits returns the limits that Redis sets until AUTH succeeds.
func UnauthenticatedLimits() Limits { return Limits{Args: 10, Bulk: 16 << 10, Request: 1 << 20} }

// ErrHTTP reports the start of an HTTP request. Any web page can make a browser
// post commands to a local port, so the connection must end before the body.
var ErrHTTP = errors.New("HTTP request on the Redis port")

// ProtocolError is a malformed or oversized request. Nothing after it can be
// read, since its end is unknown.
type ProtocolError string

func (e ProtocolError) Error() string { return "Protocol error: " + string(e) }

// The texts are Redis's. Past the request limit, Redis hangs up without one.
const (
	errCount         ProtocolError = "invalid multibulk length"
	errCountLine     ProtocolError = "too big mbulk count string"
	errCountUnauth   ProtocolError = "unauthenticated multibulk length"
	errBulk          ProtocolError = "invalid bulk length"
	errBulkLine      ProtocolError = "too big bulk count string"
	errBulkUnauth    ProtocolError = "unauthenticated bulk length"
	errInlineLine    ProtocolError = "too big inline request"
	errQuotes        ProtocolError = "unbalanced quotes in request"
	errRequestTooBig ProtocolError = "too big request"
)
