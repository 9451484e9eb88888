// Package info reads the reply of INFO, from Bitroll or from Redis.
package info

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Reply is what a server said of itself.
type Reply struct {
	Fields    map[string]string
	Databases []Database // those with keys, in order
}

// Database counts the keys of one database.
type Database struct {
	Number         int
	Keys, Expiring uint64
	// ExpiringInside counts the hashes with a field that expires, in Redis or Valkey.
	ExpiringInside uint64
}

var expiringInside = regexp.MustCompile(`,(?:subexpiry|keys_with_volatile_items)=(\d+)`)

// Parse skips the lines that it does not understand.
func Parse(text string) Reply {
	r := Reply{Fields: map[string]string{}}
	for line := range strings.Lines(text) {
		var db Database
		if _, err := fmt.Sscanf(line, "db%d:keys=%d,expires=%d", &db.Number, &db.Keys, &db.Expiring); err == nil {
			if count := expiringInside.FindStringSubmatch(line); count != nil {
				db.ExpiringInside, _ = strconv.ParseUint(count[1], 10, 64)
			}
			r.Databases = append(r.Databases, db)
		} else if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			r.Fields[name] = value
		}
	}
	return r
}

// Numbers lists the databases that have keys.
func (r Reply) Numbers() (numbers []int) {
	for _, db := range r.Databases {
		numbers = append(numbers, db.Number)
	}
	return numbers
}

// Database describes any database, even an empty one.
func (r Reply) Database(number int) Database {
	for _, db := range r.Databases {
		if db.Number == number {
			return db
		}
	}
	return Database{Number: number}
}
