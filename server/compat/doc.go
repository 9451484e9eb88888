// Package compat holds only tests, which compare Bitroll with Redis.
//
// Plain "go test" replays the replies recorded in testdata. The tests under
// the build tag compat need Redis and its clients; "make compat" installs those
// and runs them.
package compat
