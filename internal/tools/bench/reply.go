package main

import (
	"bytes"
	"fmt"
	"strconv"
)

// replyLen returns the length of the RESP2 reply that p begins with, or 0 if more must arrive.
func replyLen(p []byte) (int, error) {
	end := 0
	for pending := 1; pending > 0; pending-- {
		lineLen := bytes.IndexByte(p[end:], '\n') + 1
		if lineLen == 0 {
			return 0, nil
		}
		line := p[end : end+lineLen]
		end += lineLen
		if lineLen < 3 || line[lineLen-2] != '\r' {
			return 0, malformed(line)
		}
		switch line[0] {
		case ':', '+', '-':
		case '$', '*':
			n, err := parseLength(line[1 : lineLen-2])
			switch {
			case err != nil || n < -1:
				return 0, malformed(line)
			case n == -1: // null
			case line[0] == '*':
				pending += int(n)
			case int(n) > len(p)-end-2:
				return 0, nil
			default:
				end += int(n) + 2
			}
		default:
			return 0, malformed(line)
		}
	}
	return end, nil
}

func parseLength(text []byte) (int64, error) {
	if len(text) == 1 && text[0]-'0' <= 9 {
		return int64(text[0] - '0'), nil // most are this short, and the load must be cheap
	}
	return strconv.ParseInt(string(text), 10, 32)
}

func malformed(line []byte) error {
	return fmt.Errorf("malformed reply %.80q", line)
}
