package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

func clientListSubcommands() []command {
	return []command{{
		name:    "CLIENT INFO",
		summary: "Describes this connection.",
		arity:   2,
		run:     clientInfo,
		example: `
			> CLIENT SETNAME importer
			OK
			> CLIENT INFO
			id=<number> <text> name=importer <text>`,
	}, {
		name:    "CLIENT LIST",
		syntax:  "[TYPE type] [ID id [id ...]]",
		summary: "Describes connections, one on each line.",
		arity:   -2,
		flags:   admin,
		run:     clientList,
		example: `
			> CLIENT SETNAME importer
			OK
			> CLIENT LIST
			id=<number> <text> name=importer <text>`,
	}}
}

const errClientID replyError = "ERR Invalid client ID"

func clientInfo(c *call, _ [][]byte) error {
	return describeClients(c, c.session.client)
}

func clientList(c *call, args [][]byte) error {
	clients := c.engine.clients.list()
	switch {
	case len(args) == 0:
	case len(args) == 2 && is(args[0], "TYPE"):
		normal, err := parseClientType(args[1])
		if err != nil {
			return err
		}
		if !normal {
			clients = nil
		}
	case len(args) > 1 && is(args[0], "ID"):
		var err error
		if clients, err = pickClients(clients, args[1:]); err != nil {
			return err
		}
	default:
		return errSyntax
	}
	return describeClients(c, clients...)
}

// pickClients finds clients, which are in order, by their IDs.
func pickClients(clients []*client, ids [][]byte) (picked []*client, err error) {
	for _, arg := range ids {
		id, ok := resp.ParseInt(arg)
		if !ok {
			return nil, errClientID
		}
		if at, found := slices.BinarySearchFunc(clients, id, func(c *client, id int64) int { return cmp.Compare(c.id, id) }); found {
			picked = append(picked, clients[at])
		}
	}
	return picked, nil
}

// parseClientType reports whether arg names the only type of client that this server has.
func parseClientType(arg []byte) (normal bool, err error) {
	if is(arg, "MASTER") || is(arg, "REPLICA") || is(arg, "SLAVE") || is(arg, "PUBSUB") {
		return false, nil
	}
	if !is(arg, "NORMAL") {
		return false, replyError(fmt.Sprintf("ERR Unknown client type '%s'", excerpt(arg, maxExcerpt)))
	}
	return true, nil
}

func describeClients(c *call, clients ...*client) error {
	c.session.publish()
	now := c.engine.clients.clock()
	var text strings.Builder
	for _, client := range clients {
		status, last := client.currentStatus(), "NULL"
		if status.last != nil {
			last = status.last.label
		}
		fmt.Fprintf(&text, "id=%d addr=%s laddr=%s name=%s age=%d idle=%d flags=%s db=%d sub=0 psub=0 ssub=0 ",
			client.id, client.peer.Addr, client.peer.LocalAddr, status.name,
			(now-client.connected)/time.Second, client.idleFor(now)/time.Second, status.flags(client.peer), status.db)
		fmt.Fprintf(&text, "multi=%d watch=%d multi-mem=%d cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s tot-cmds=%d\n",
			status.queued, status.watched, status.queuedBytes, last, defaultUser, redirection(status.tracking),
			status.protocol, status.libName, status.libVersion, status.commands)
		if text.Len() > c.engine.bounds.replies { // an ID may be repeated, and a name be long
			return errReplyTooLong
		}
	}
	c.reply.Verbatim(text.String())
	return nil
}

func (s *clientStatus) flags(peer Peer) string {
	var letters []byte
	for i, set := range []bool{s.queued >= 0, s.tracking, s.broadcast, peer.Unix} {
		if set {
			letters = append(letters, "xtBU"[i])
		}
	}
	return cmp.Or(string(letters), "N")
}
