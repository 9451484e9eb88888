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
			n, err := strconv.ParseInt(string(line[1:lineLen-2]), 10, 32)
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

func malformed(line []byte) error {
	return fmt.Errorf("malformed reply %.80q", line)
}
