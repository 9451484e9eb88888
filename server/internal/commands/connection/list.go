package connection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

func clientListSubcommands() []engine.Command {
	return []engine.Command{{
		Name:    "CLIENT INFO",
		Summary: "Describes this connection.",
		Arity:   2,
		Run:     clientInfo,
		Example: `
			> CLIENT SETNAME importer
			OK
			> CLIENT INFO
			id=<number> <text> name=importer <text>`,
	}, {
		Name:    "CLIENT LIST",
		Syntax:  "[TYPE type] [ID id [id ...]]",
		Summary: "Describes connections, one on each line.",
		Arity:   -2,
		Flags:   engine.Admin,
		Run:     clientList,
		Example: `
			> CLIENT SETNAME importer
			OK
			> CLIENT LIST
			id=<number> <text> name=importer <text>`,
	}}
}

const errClientID engine.Error = "ERR Invalid client ID"

func clientInfo(c *engine.Call, _ [][]byte) error {
	return describeClients(c, c.Session.Client)
}

func clientList(c *engine.Call, args [][]byte) error {
	c.Session.Publish()
	clients := c.Engine.Clients.List()
	switch {
	case len(args) == 0:
	case len(args) == 2 && engine.Is(args[0], "TYPE"):
		ofType, err := parseClientType(args[1])
		if err != nil {
			return err
		}
		clients = slices.DeleteFunc(clients, func(client *engine.Client) bool { return !ofType(client) })
	case len(args) > 1 && engine.Is(args[0], "ID"):
		var err error
		if clients, err = pickClients(clients, args[1:]); err != nil {
			return err
		}
	default:
		return engine.ErrSyntax
	}
	return describeClients(c, clients...)
}

// pickClients finds clients, which are in order, by their IDs.
func pickClients(clients []*engine.Client, ids [][]byte) (picked []*engine.Client, err error) {
	for _, arg := range ids {
		id, ok := resp.ParseInt(arg)
		if !ok {
			return nil, errClientID
		}
		if at, found := slices.BinarySearchFunc(clients, id, func(c *engine.Client, id int64) int { return cmp.Compare(c.ID, id) }); found {
			picked = append(picked, clients[at])
		}
	}
	return picked, nil
}

// parseClientType returns the test for a type of client.
func parseClientType(arg []byte) (func(*engine.Client) bool, error) {
	switch subscribers := engine.Is(arg, "PUBSUB"); {
	case subscribers || engine.Is(arg, "NORMAL"):
		return func(c *engine.Client) bool { status := c.Status(); return status.Subscribed() == subscribers }, nil
	case engine.Is(arg, "MASTER") || engine.Is(arg, "REPLICA") || engine.Is(arg, "SLAVE"):
		return func(*engine.Client) bool { return false }, nil
	}
	return nil, engine.Error(fmt.Sprintf("ERR Unknown client type '%s'", engine.Excerpt(arg, engine.MaxExcerpt)))
}

func describeClients(c *engine.Call, clients ...*engine.Client) error {
	c.Session.Publish()
	now := c.Engine.Clients.Clock()
	var text strings.Builder
	for _, client := range clients {
		status, last := client.Status(), "NULL"
		if status.Last != nil {
			last = status.Last.Label
		}
		fmt.Fprintf(&text, "id=%d addr=%s laddr=%s name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d ",
			client.ID, client.Peer.Addr, client.Peer.LocalAddr, status.Name,
			(now-client.Connected)/time.Second, client.IdleFor(now)/time.Second, flags(&status, client.Peer), status.DB,
			status.Subscriptions[engine.Channels], status.Subscriptions[engine.Patterns], status.Subscriptions[engine.ShardChannels])
		fmt.Fprintf(&text, "multi=%d watch=%d multi-mem=%d cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s tot-cmds=%d\n",
			status.Queued, status.Watched, status.QueuedBytes, last, engine.DefaultUser, status.Redirect,
			status.Protocol, status.LibName, status.LibVersion, status.Commands)
		if text.Len() > c.MaxReplyBytes() { // an ID may be repeated, and a name be long
			return engine.ErrReplyTooLong
		}
	}
	c.Reply.Verbatim(text.String())
	return nil
}

func flags(s *engine.ClientStatus, peer engine.Peer) string {
	var letters []byte
	for i, set := range []bool{s.Monitoring, s.Subscribed(), s.Queued >= 0, s.Parked, s.Redirect >= 0, s.Broadcast, peer.Unix, s.NoEvict, s.NoTouch} {
		if set {
			letters = append(letters, "OPxbtBUeT"[i])
		}
	}
	return cmp.Or(string(letters), "N")
}

const (
	errNoSuchClient  engine.Error = "ERR No such client"
	errClientIDRange engine.Error = "ERR client-id should be greater than 0"
	errMaxAge        engine.Error = "ERR maxage is not an integer or out of range"
	errMaxAgeRange   engine.Error = "ERR maxage should be greater than 0"
)

func clientKillSubcommands() []engine.Command {
	return []engine.Command{{
		Name:    "CLIENT KILL",
		Syntax:  "address|filter value [filter value ...]",
		Summary: "Closes the connection from an address, or counts and closes those that pass all the filters: ID, ADDR, LADDR, TYPE, USER, MAXAGE and SKIPME.",
		Arity:   -3,
		Flags:   engine.Admin,
		Run:     clientKill,
		Example: `
			> CLIENT KILL ID 99
			(integer) 0`,
	}}
}

// A clientFilter's zero value passes every client.
type clientFilter struct {
	id              int64
	addr, localAddr *string
	minAge          int64 // in seconds
	ofType          func(*engine.Client) bool
	skipCaller      bool
}

func clientKill(c *engine.Call, args [][]byte) error {
	if len(args) == 1 {
		if killClients(c, clientFilter{addr: new(string(args[0]))}) == 0 {
			return errNoSuchClient
		}
		c.Reply.OK()
		return nil
	}
	filter := clientFilter{skipCaller: true}
	for ; len(args) > 0; args = args[2:] {
		if len(args) == 1 {
			return engine.ErrSyntax
		}
		if err := filter.set(args[0], args[1]); err != nil {
			return err
		}
	}
	c.Reply.Int(killClients(c, filter))
	return nil
}

func (f *clientFilter) set(name, value []byte) error {
	number, isNumber := resp.ParseInt(value)
	switch {
	case engine.Is(name, "ID"):
		if f.id = number; !isNumber || number < 1 {
			return errClientIDRange
		}
	case engine.Is(name, "MAXAGE"):
		if !isNumber {
			return errMaxAge
		}
		if f.minAge = number; number < 1 {
			return errMaxAgeRange
		}
	case engine.Is(name, "ADDR"):
		f.addr = new(string(value))
	case engine.Is(name, "LADDR"):
		f.localAddr = new(string(value))
	case engine.Is(name, "TYPE"):
		var err error
		f.ofType, err = parseClientType(value)
		return err
	case engine.Is(name, "USER"):
		if string(value) != engine.DefaultUser {
			return engine.Error(fmt.Sprintf("ERR No such user '%s'", engine.Excerpt(value, engine.MaxExcerpt)))
		}
	case engine.Is(name, "SKIPME") && (engine.Is(value, "YES") || engine.Is(value, "NO")):
		f.skipCaller = engine.Is(value, "YES")
	default:
		return engine.ErrSyntax
	}
	return nil
}

func (f *clientFilter) passes(c *engine.Client, now time.Duration) bool {
	return (f.ofType == nil || f.ofType(c)) && (f.id == 0 || f.id == c.ID) &&
		(f.addr == nil || *f.addr == c.Peer.Addr) &&
		(f.localAddr == nil || *f.localAddr == c.Peer.LocalAddr) &&
		int64((now-c.Connected)/time.Second) >= f.minAge
}

func killClients(c *engine.Call, filter clientFilter) (killed int64) {
	clients, now := c.Engine.Clients.List(), c.Engine.Clients.Clock()
	for _, client := range clients {
		isCaller := client == c.Session.Client
		if isCaller && filter.skipCaller || !filter.passes(client, now) {
			continue
		}
		if killed++; isCaller {
			c.CloseConnection() // after its reply
		} else {
			client.Drop()
		}
	}
	return killed
}
