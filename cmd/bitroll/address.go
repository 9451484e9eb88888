package main

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

type bindAddress struct {
	ip       netip.Addr
	optional bool
}

func bindAddresses(ctx context.Context, cfg config.Config) ([]bindAddress, error) {
	if cfg.Port == config.PortOff && cfg.TLS.Port == config.PortOff {
		return nil, nil
	}
	return checkedAddresses(ctx, cfg, "bind", cfg.Bind)
}

func dashboardAddresses(ctx context.Context, cfg config.Config) ([]bindAddress, error) {
	switch {
	case cfg.HTTP.Port == config.PortOff:
		return nil, nil
	case cfg.HTTP.Host == "":
		return checkedAddresses(ctx, cfg, "http", []config.Address{{Host: "0.0.0.0"}, {Host: "::", Optional: true}})
	}
	return checkedAddresses(ctx, cfg, "http", []config.Address{{Host: cfg.HTTP.Host}})
}

// checkedAddresses resolves a directive's hosts and applies protected mode, so
// that the addresses that were checked are the ones listened on.
func checkedAddresses(ctx context.Context, cfg config.Config, directive string, hosts []config.Address) (addresses []bindAddress, err error) {
	for _, given := range hosts {
		ip, err := resolve(ctx, given.Host)
		switch {
		case err != nil && given.Optional:
		case err != nil:
			return nil, fmt.Errorf("%w; choose another --%s", err, directive)
		case !ip.IsLoopback() && cfg.ProtectedMode && cfg.Password == "":
			return nil, cli.UsageError(fmt.Sprintf("%s %s would let other machines in without a password; set %s or requirepass, or set protected-mode to no",
				directive, given.Host, config.PasswordVariable))
		case !slices.ContainsFunc(addresses, func(a bindAddress) bool { return a.ip == ip }):
			addresses = append(addresses, bindAddress{ip, given.Optional})
		}
	}
	return addresses, nil
}

// resolve takes a host name for its IPv4 address, as Redis does.
func resolve(ctx context.Context, host string) (netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap(), nil
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", host)
	if err != nil {
		return netip.Addr{}, err
	}
	return ips[0].Unmap(), nil
}
