package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
)

const SourcePasswordVariable = "BITROLL_SOURCE_PASSWORD"

// The parsers' own errors quote the URL, and with it the password.
const errSourceURL cli.UsageError = "the source must look like redis://[user:password@]host[:port][/db], with rediss, valkey or valkeys " +
	"in place of redis, or like unix:///path[?db=n]; a password with special characters goes in " + SourcePasswordVariable

// Source says how to reach the Redis that is imported.
type Source struct {
	certificates
	options *redis.Options

	mu      sync.Mutex
	clients []*redis.Client
}

func (s *Source) Declare(flags cli.Flags) { s.declare(flags, "source-") }

// Parse returns the database that the URL names, if it does.
func (s *Source) Parse(address string) (databases []int, err error) {
	u, err := url.Parse(address)
	// An @ after the host shows that a password has ended the host's part early.
	if err != nil || strings.Contains(address, "#") || u.Host != "" && strings.Contains(u.Path+u.RawQuery, "@") {
		return nil, errSourceURL
	}
	u.Scheme = strings.Replace(u.Scheme, "valkey", "redis", 1)
	if s.options, err = redis.ParseURL(u.String()); err != nil {
		return nil, errSourceURL
	}
	o := s.options
	o.Password = cmp.Or(o.Password, os.Getenv(SourcePasswordVariable))
	if _, colon := u.User.Password(); o.Password == "" && !colon {
		o.Username, o.Password = "", o.Username // as redis-cli reads a lone word
	}
	o.Protocol, o.DisableIdentity, o.DialerRetries, o.ReadTimeout = 2, true, 1, cmp.Or(o.ReadTimeout, replyTimeout)
	if u.Query().Has("db") || o.Network == "tcp" && strings.Trim(u.Path, "/") != "" {
		databases = []int{o.DB}
	}
	if o.TLSConfig != nil {
		return databases, s.load(o.TLSConfig)
	} else if s.caFile+s.certFile+s.keyFile != "" {
		return nil, cli.UsageError("--source-cacert, --source-cert and --source-key need TLS; start the URL with rediss://")
	}
	return databases, nil
}

// Client returns a client of one database, which lasts until Close.
func (s *Source) Client(db int) *redis.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	options := *s.options
	options.DB = db
	s.clients = append(s.clients, redis.NewClient(&options))
	return s.clients[len(s.clients)-1]
}

func (s *Source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.clients {
		_ = client.Close()
	}
}

// ExplainSource adds what to do about the usual failures.
func ExplainSource(err error) error {
	text := err.Error()
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	var advice string
	switch {
	case !strings.HasPrefix(text, "the source:"):
		return err
	case strings.Contains(text, "NOAUTH"):
		return errors.New("the source needs a password; set " + SourcePasswordVariable)
	case strings.Contains(text, "WRONGPASS"):
		return errors.New("the source refuses this user or password; check the URL and " + SourcePasswordVariable)
	case strings.Contains(text, "NOPERM"):
		advice = "its user needs: ~* +@read +@connection +info +time"
	case untrusted:
		advice = "use the host name in its certificate, and give its authority with --source-cacert"
	case strings.Contains(text, "tls: certificate required"):
		advice = "give --source-cert and --source-key"
	case strings.Contains(text, "can't parse"):
		advice = "that port does not speak the Redis protocol"
	case network != nil || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, context.DeadlineExceeded) || strings.Contains(text, "tls:"):
		advice = "check that it runs at that address, and whether it needs redis://, rediss:// or --source-cert"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}
