package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/redcon"

	"github.com/bitroll/bitroll/server"
)

func TestToolsNoticeAnotherServer(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	defer l.Close()
	go func() {
		_ = redcon.Serve(l, func(conn redcon.Conn, command redcon.Command) {
			if string(command.Args[0]) == "INFO" {
				conn.WriteBulkString("# Server\r\nredis_version:8.8.0\r\n")
			} else {
				conn.WriteString("PONG")
			}
		}, nil, nil)
	}()
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()

	source, table := embed(t, server.Options{Dir: t.TempDir()}), csvFile(t, "user_id,date\n7,2024-10-05\n")
	t.Chdir(t.TempDir())
	for _, port := range []int{portOf(l), portOf(web.Listener)} {
		for _, call := range [][]string{
			{"backup", "monday.backup"},
			{"export", "data.resp"},
			{"export", "daily.csv", "--board", "daily"},
			{"import", table, "--board", "daily"},
			{"import", source.url()},
		} {
			expectTool(t, 1, "not a Bitroll server", append(call, "--port", strconv.Itoa(port))...)
		}
	}
	expectRedisImport(t, 1, "does not speak the Redis protocol", strings.Replace(web.URL, "http", "redis", 1))
}
