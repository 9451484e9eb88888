package engine

func TrackingSubcommands() []Command {
	return []Command{{
		Name:    "CLIENT TRACKING",
		Syntax:  "(ON|OFF) [PREFIX prefix ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
		Summary: "Sends a RESP3 push when a key that this connection has read changes, or with BCAST when any key with one of the prefixes does.",
		Arity:   -3,
		Run:     clientTracking,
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
		Summary: "Returns 0 if tracking is on, and -1 if it is off.",
		Arity:   2,
		Run:     clientGetRedir,
		Example: `
			> CLIENT GETREDIR
			(integer) -1`,
	}}
}

const (
	errRedirect        Error = "ERR REDIRECT is not supported: use HELLO 3 to get invalidations on this connection"
	ErrTrackingRESP2   Error = "ERR tracking needs RESP3 to deliver invalidations: use HELLO 3, or turn tracking off"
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
	mode, prefixes, err := parseTracking(args[1:])
	switch {
	case err != nil:
	case Is(args[0], "ON"):
		err = c.Session.startTracking(mode, prefixes)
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

func parseTracking(args [][]byte) (mode trackingMode, prefixes []string, err error) {
	for ; len(args) > 0; args = args[1:] {
		switch option := args[0]; {
		case Is(option, "BCAST"):
			mode.broadcast = true
		case Is(option, "OPTIN"):
			mode.optIn = true
		case Is(option, "OPTOUT"):
			mode.optOut = true
		case Is(option, "NOLOOP"):
			mode.noLoop = true
		case Is(option, "REDIRECT") && len(args) > 1:
			return mode, nil, errRedirect
		case Is(option, "PREFIX") && len(args) > 1:
			if args = args[1:]; len(prefixes) == maxPrefixes || len(args[0]) > maxPrefixLength {
				return mode, nil, errPrefixLimit
			}
			prefixes = append(prefixes, string(args[0]))
		default:
			return mode, nil, ErrSyntax
		}
	}
	return mode, prefixes, nil
}

func (s *Session) startTracking(mode trackingMode, added []string) error {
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
	if s.call.Reply.Protocol() != 3 {
		return ErrTrackingRESP2
	}
	if t == nil {
		t = newTracker(s)
		s.tracker = t
	}
	t.trackingMode = mode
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
	c.Reply.Int(Redirection(c.Session.tracker != nil))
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
	return options
}

func clientGetRedir(c *Call, _ [][]byte) error {
	c.Reply.Int(Redirection(c.Session.tracker != nil))
	return nil
}

// Redirection is Redis's number for "to the client itself", or for "not tracking".
func Redirection(tracking bool) int64 {
	if tracking {
		return 0
	}
	return -1
}
