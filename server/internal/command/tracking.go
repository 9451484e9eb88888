package command

func trackingSubcommands() []command {
	return []command{{
		name:    "CLIENT TRACKING",
		syntax:  "(ON|OFF) [PREFIX prefix ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
		summary: "Sends a RESP3 push when a key that this connection has read changes, or with BCAST when any key with one of the prefixes does.",
		arity:   -3,
		run:     clientTracking,
		example: `
			> CLIENT TRACKING ON BCAST PREFIX online:
			OK`,
	}, {
		name:    "CLIENT CACHING",
		syntax:  "YES|NO",
		summary: "Says whether to track the keys of the next command or transaction, under OPTIN or OPTOUT.",
		arity:   3,
		run:     clientCaching,
		example: `
			> CLIENT TRACKING ON OPTIN
			OK
			> CLIENT CACHING YES
			OK
			> GETBIT online 7
			(integer) 0`,
	}, {
		name:    "CLIENT TRACKINGINFO",
		summary: "Returns this connection's tracking options.",
		arity:   2,
		run:     clientTrackingInfo,
		example: `
			> CLIENT TRACKINGINFO
			1) "flags"
			2) 1) "off"
			3) "redirect"
			4) (integer) -1
			5) "prefixes"
			6) (empty array)`,
	}, {
		name:    "CLIENT GETREDIR",
		summary: "Returns 0 if tracking is on, and -1 if it is off.",
		arity:   2,
		run:     clientGetRedir,
		example: `
			> CLIENT GETREDIR
			(integer) -1`,
	}}
}

const (
	errRedirect        replyError = "ERR REDIRECT is not supported: use HELLO 3 to get invalidations on this connection"
	errTrackingRESP2   replyError = "ERR tracking needs RESP3 to deliver invalidations: use HELLO 3, or turn tracking off"
	errPrefixLimit     replyError = "ERR a client can track at most 1024 prefixes of at most 4096 bytes"
	errPrefixNoBcast   replyError = "ERR PREFIX option requires BCAST mode to be enabled"
	errSwitchBcast     replyError = "ERR You can't switch BCAST mode on/off before disabling tracking for this client, and then re-enabling it with a different mode."
	errSwitchOpt       replyError = "ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then re-enabling it with a different mode."
	errOptWithBcast    replyError = "ERR OPTIN and OPTOUT are not compatible with BCAST"
	errOptInAndOut     replyError = "ERR You can't specify both OPTIN mode and OPTOUT mode"
	errCachingOff      replyError = "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled"
	errCachingNoOptIn  replyError = "ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode."
	errCachingNoOptOut replyError = "ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode."
)

func clientTracking(c *call, args [][]byte) error {
	mode, prefixes, err := parseTracking(args[1:])
	switch {
	case err != nil:
	case is(args[0], "ON"):
		err = c.session.startTracking(mode, prefixes)
	case is(args[0], "OFF"):
		c.session.stopTracking()
	default:
		err = errSyntax
	}
	if err == nil {
		c.reply.OK()
	}
	return err
}

func parseTracking(args [][]byte) (mode trackingMode, prefixes []string, err error) {
	for ; len(args) > 0; args = args[1:] {
		switch option := args[0]; {
		case is(option, "BCAST"):
			mode.broadcast = true
		case is(option, "OPTIN"):
			mode.optIn = true
		case is(option, "OPTOUT"):
			mode.optOut = true
		case is(option, "NOLOOP"):
			mode.noLoop = true
		case is(option, "REDIRECT") && len(args) > 1:
			return mode, nil, errRedirect
		case is(option, "PREFIX") && len(args) > 1:
			if args = args[1:]; len(prefixes) == maxPrefixes || len(args[0]) > maxPrefixLength {
				return mode, nil, errPrefixLimit
			}
			prefixes = append(prefixes, string(args[0]))
		default:
			return mode, nil, errSyntax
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
	if s.call.reply.Protocol() != 3 {
		return errTrackingRESP2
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

func clientCaching(c *call, args [][]byte) error {
	t, yes, no := c.session.tracker, is(args[0], "YES"), is(args[0], "NO")
	switch {
	case t == nil:
		return errCachingOff
	case !yes && !no:
		return errSyntax
	case yes && !t.optIn:
		return errCachingNoOptIn
	case no && !t.optOut:
		return errCachingNoOptOut
	}
	t.caching = true
	c.reply.OK()
	return nil
}

func clientTrackingInfo(c *call, _ [][]byte) error {
	options, prefixes := []string{"off"}, []string(nil)
	if t := c.session.tracker; t != nil {
		options, prefixes = t.options(), t.prefixes
	}
	c.reply.Map(3)
	c.reply.BulkString("flags")
	c.reply.Set(len(options))
	for _, option := range options {
		c.reply.BulkString(option)
	}
	c.reply.BulkString("redirect")
	c.reply.Int(redirection(c.session.tracker != nil))
	c.reply.BulkString("prefixes")
	writeStrings(c.reply, prefixes)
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

func clientGetRedir(c *call, _ [][]byte) error {
	c.reply.Int(redirection(c.session.tracker != nil))
	return nil
}

// redirection is Redis's number for "to the client itself", or for "not tracking".
func redirection(tracking bool) int64 {
	if tracking {
		return 0
	}
	return -1
}
