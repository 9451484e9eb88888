package engine

import "cmp"

func TrackingSubcommands() []Command {
	return []Command{{
		Name:   "CLIENT TRACKING",
		Syntax: "(ON|OFF) [REDIRECT id] [PREFIX prefix ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
		Summary: "Sends a RESP3 push when a key that this connection has read changes, or with BCAST when any key with one of the prefixes does. " +
			"With REDIRECT the client of that id gets it, on RESP2 as a message of the channel `__redis__:invalidate`.",
		Arity: -3,
		Run:   clientTracking,
		Example: `
			> CLIENT TRACKING ON BCAST PREFIX online:
			OK`,
	}, {
		Name:    "CLIENT CACHING",
		Syntax:  "YES|NO",
		Summary: "Says whether to track the keys of the next command or transaction, under OPTIN or OPTOUT.",
		Arity:   3,
		Run:     clientCaching,
		Example: `
			> CLIENT TRACKING ON OPTIN
			OK
			> CLIENT CACHING YES
			OK
			> GETBIT online 7
			(integer) 0`,
	}, {
		Name:    "CLIENT TRACKINGINFO",
		Summary: "Returns this connection's tracking options.",
		Arity:   2,
		Run:     clientTrackingInfo,
		Example: `
			> CLIENT TRACKINGINFO
			1) "flags"
			2) 1) "off"
			3) "redirect"
			4) (integer) -1
			5) "prefixes"
			6) (empty array)`,
	}, {
		Name:    "CLIENT GETREDIR",
		Summary: "Returns the id of the client that gets the invalidations, 0 for this one, and -1 if tracking is off.",
		Arity:   2,
		Run:     clientGetRedir,
		Example: `
			> CLIENT GETREDIR
			(integer) -1`,
	}}
}

const (
	errNoTarget        Error = "ERR The client ID you want redirect to does not exist"
	errTwoTargets      Error = "ERR A client can only redirect to a single other client"
	ErrTrackingRESP2   Error = "ERR tracking needs RESP3 to deliver invalidations: use HELLO 3 or REDIRECT, or turn tracking off"
	errPrefixLimit     Error = "ERR a client can track at most 1024 prefixes of at most 4096 bytes"
	errPrefixNoBcast   Error = "ERR PREFIX option requires BCAST mode to be enabled"
	errSwitchBcast     Error = "ERR You can't switch BCAST mode on/off before disabling tracking for this client, and then re-enabling it with a different mode."
	errSwitchOpt       Error = "ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then re-enabling it with a different mode."
	errOptWithBcast    Error = "ERR OPTIN and OPTOUT are not compatible with BCAST"
	errOptInAndOut     Error = "ERR You can't specify both OPTIN mode and OPTOUT mode"
	errCachingOff      Error = "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled"
	errCachingNoOptIn  Error = "ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode."
	errCachingNoOptOut Error = "ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode."
)

func clientTracking(c *Call, args [][]byte) error {
	opts, err := parseTracking(c.Engine.Clients, args[1:])
	switch {
	case err != nil:
	case Is(args[0], "ON"):
		err = c.Session.startTracking(opts.trackingMode, opts.prefixes, opts.target)
	case Is(args[0], "OFF"):
		c.Session.stopTracking()
	default:
		err = ErrSyntax
	}
	if err == nil {
		c.Reply.OK()
	}
	return err
}

type trackingOptions struct {
	trackingMode
	prefixes []string
	target   *Client
}

func parseTracking(clients *Registry, args [][]byte) (opts trackingOptions, err error) {
	for ; len(args) > 0; args = args[1:] {
		switch option := args[0]; {
		case Is(option, "BCAST"):
			opts.broadcast = true
		case Is(option, "OPTIN"):
			opts.optIn = true
		case Is(option, "OPTOUT"):
			opts.optOut = true
		case Is(option, "NOLOOP"):
			opts.noLoop = true
		case Is(option, "REDIRECT") && len(args) > 1:
			if args = args[1:]; opts.target != nil {
				return opts, errTwoTargets
			}
			id, err := ParseInt(args[0])
			if opts.target = clients.find(id); opts.target == nil {
				return opts, cmp.Or(err, error(errNoTarget))
			}
		case Is(option, "PREFIX") && len(args) > 1:
			if args = args[1:]; len(opts.prefixes) == maxPrefixes || len(args[0]) > maxPrefixLength {
				return opts, errPrefixLimit
			}
			opts.prefixes = append(opts.prefixes, string(args[0]))
		default:
			return opts, ErrSyntax
		}
	}
	return opts, nil
}

func (s *Session) startTracking(mode trackingMode, added []string, target *Client) error {
	t := s.tracker
	var prefixes []string
	if t != nil {
		prefixes = t.prefixes
	}
	switch {
	case !mode.broadcast && len(added) > 0:
		return errPrefixNoBcast
	case t != nil && t.broadcast != mode.broadcast:
		return errSwitchBcast
	case mode.broadcast && (mode.optIn || mode.optOut):
		return errOptWithBcast
	case mode.optIn && mode.optOut:
		return errOptInAndOut
	case t != nil && (mode.optIn && t.optOut || mode.optOut && t.optIn):
		return errSwitchOpt
	case len(prefixes)+len(added) > maxPrefixes:
		return errPrefixLimit
	}
	if err := checkOverlap(prefixes, added); err != nil {
		return err
	}
	if s.call.Reply.Protocol() != 3 && target == nil {
		return ErrTrackingRESP2
	}
	if t == nil {
		t = newTracker(s)
		s.tracker = t
	}
	t.trackingMode = mode
	t.target.Store(target)
	if mode.broadcast {
		t.subscribe(added)
	}
	return nil
}

func clientCaching(c *Call, args [][]byte) error {
	t, yes, no := c.Session.tracker, Is(args[0], "YES"), Is(args[0], "NO")
	switch {
	case t == nil:
		return errCachingOff
	case !yes && !no:
		return ErrSyntax
	case yes && !t.optIn:
		return errCachingNoOptIn
	case no && !t.optOut:
		return errCachingNoOptOut
	}
	t.caching = true
	c.Reply.OK()
	return nil
}

func clientTrackingInfo(c *Call, _ [][]byte) error {
	options, prefixes := []string{"off"}, []string(nil)
	if t := c.Session.tracker; t != nil {
		options, prefixes = t.options(), t.prefixes
	}
	c.Reply.Map(3)
	c.Reply.BulkString("flags")
	c.Reply.Set(len(options))
	for _, option := range options {
		c.Reply.BulkString(option)
	}
	c.Reply.BulkString("redirect")
	c.Reply.Int(c.Session.tracker.redirection())
	c.Reply.BulkString("prefixes")
	WriteStrings(c.Reply, prefixes)
	return nil
}

func (t *tracker) options() []string {
	options := []string{"on"}
	add := func(name string, set bool) {
		if set {
			options = append(options, name)
		}
	}
	add("bcast", t.broadcast)
	add("optin", t.optIn)
	add("caching-yes", t.optIn && t.caching)
	add("optout", t.optOut)
	add("caching-no", t.optOut && t.caching)
	add("noloop", t.noLoop)
	add("broken_redirect", t.target.Load() != nil && t.target.Load().dropped.Load())
	return options
}

func clientGetRedir(c *Call, _ [][]byte) error {
	c.Reply.Int(c.Session.tracker.redirection())
	return nil
}
