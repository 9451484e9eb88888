package command

import (
	"fmt"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errNoSuchClient  replyError = "ERR No such client"
	errClientIDRange replyError = "ERR client-id should be greater than 0"
	errMaxAge        replyError = "ERR maxage is not an integer or out of range"
	errMaxAgeRange   replyError = "ERR maxage should be greater than 0"
)

func clientKillSubcommands() []command {
	return []command{{
		name:    "CLIENT KILL",
		syntax:  "address|filter value [filter value ...]",
		summary: "Closes the connection from an address, or counts and closes those that pass all the filters: ID, ADDR, LADDR, TYPE, USER, MAXAGE and SKIPME.",
		arity:   -3,
		flags:   admin,
		run:     clientKill,
		example: `
			> CLIENT KILL ID 99
			(integer) 0`,
	}}
}

// A clientFilter's zero value passes every client.
type clientFilter struct {
	id              int64
	addr, localAddr *string
	minAge          int64 // in seconds
	otherType       bool
	skipCaller      bool
}

func clientKill(c *call, args [][]byte) error {
	if len(args) == 1 {
		if killClients(c, clientFilter{addr: new(string(args[0]))}) == 0 {
			return errNoSuchClient
		}
		c.reply.OK()
		return nil
	}
	filter := clientFilter{skipCaller: true}
	for ; len(args) > 0; args = args[2:] {
		if len(args) == 1 {
			return errSyntax
		}
		if err := filter.set(args[0], args[1]); err != nil {
			return err
		}
	}
	c.reply.Int(killClients(c, filter))
	return nil
}

func (f *clientFilter) set(name, value []byte) error {
	number, isNumber := resp.ParseInt(value)
	switch {
	case is(name, "ID"):
		if f.id = number; !isNumber || number < 1 {
			return errClientIDRange
		}
	case is(name, "MAXAGE"):
		if !isNumber {
			return errMaxAge
		}
		if f.minAge = number; number < 1 {
			return errMaxAgeRange
		}
	case is(name, "ADDR"):
		f.addr = new(string(value))
	case is(name, "LADDR"):
		f.localAddr = new(string(value))
	case is(name, "TYPE"):
		normal, err := parseClientType(value)
		f.otherType = !normal
		return err
	case is(name, "USER"):
		if string(value) != defaultUser {
			return replyError(fmt.Sprintf("ERR No such user '%s'", excerpt(value, maxExcerpt)))
		}
	case is(name, "SKIPME") && (is(value, "YES") || is(value, "NO")):
		f.skipCaller = is(value, "YES")
	default:
		return errSyntax
	}
	return nil
}

func (f *clientFilter) passes(c *client, now time.Duration) bool {
	return !f.otherType && (f.id == 0 || f.id == c.id) &&
		(f.addr == nil || *f.addr == c.peer.Addr) &&
		(f.localAddr == nil || *f.localAddr == c.peer.LocalAddr) &&
		int64((now-c.connected)/time.Second) >= f.minAge
}

func killClients(c *call, filter clientFilter) (killed int64) {
	clients, now := c.engine.clients.list(), c.engine.clients.clock()
	for _, client := range clients {
		isCaller := client == c.session.client
		if isCaller && filter.skipCaller || !filter.passes(client, now) {
			continue
		}
		if killed++; isCaller {
			c.closing = true // after its reply
		} else {
			client.drop()
		}
	}
	return killed
}
