package main

import (
	"time"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/internal/zone"
)

// machineZone refuses a TZ that it cannot read, which would move check-ins to the wrong day.
func machineZone() (*time.Location, error) {
	local, err := zone.Machine()
	if err != nil {
		return nil, cli.UsageError(err.Error())
	}
	return local, nil
}

// describeZone returns a text such as "Asia/Tokyo (+09:00)".
func describeZone(z *time.Location) string {
	return zone.Identify(z) + time.Now().In(z).Format(" (-07:00)")
}
