package web

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage"
)

var everyPage = []string{"", "keys", "key?name=bits", "key?name=board", "key?name=set", "metrics", "style.css", "icon.svg"}

func (f *fixture) addOneOfEach() {
	f.do("SETBIT", "bits", 1_000_000, 1)
	f.do("CHECKIN.SIGN", "board", "ann")
	f.do("SADD", "set", "member")
}

func TestPasswordGuardsAllButHealth(t *testing.T) {
	f := newFixture(t)
	f.addOneOfEach()
	f.do("CONFIG", "SET", "requirepass", "sé:cret")
	for _, link := range everyPage {
		if w := f.send(f.request(link)); w.Code != http.StatusUnauthorized || !strings.HasPrefix(w.Header().Get("WWW-Authenticate"), "Basic") {
			t.Errorf("/%s without a password: %d", link, w.Code)
		}
		for password, want := range map[string]int{"": http.StatusUnauthorized, "sé": http.StatusUnauthorized, "sé:cret": http.StatusOK} {
			r := f.request(link)
			r.SetBasicAuth("anyone", password)
			if w := f.send(r); w.Code != want || strings.Contains(w.Body.String(), "cret") {
				t.Errorf("/%s with %q: %d", link, password, w.Code)
			}
		}
	}
	f.get("healthz").shows("ok")
}

func TestForeignHostsAreRejected(t *testing.T) {
	f := newFixture(t)
	for host, allowed := range map[string]bool{
		"127.0.0.1:8080": true, "[::1]:8080": true, "192.0.2.1": true, "LocalHost:1": true, "bitroll.internal.:80": true, "": true,
		"example.com": false, "localhost.example.com": false, "127.0.0.1.example.com:80": false, "x.bitroll.internal": false, ":80": false,
	} {
		for _, link := range []string{"", "healthz", "metrics"} {
			r := f.request(link)
			r.Host = host
			if w := f.send(r); (w.Code == http.StatusOK) != allowed || !allowed && w.Code != http.StatusMisdirectedRequest {
				t.Errorf("/%s for %q: %d", link, host, w.Code)
			}
		}
	}
}

func TestPagesOnlyRead(t *testing.T) {
	f := newFixture(t)
	f.addOneOfEach()
	counters := func() [4]int64 {
		s := f.store.Stats()
		return [4]int64{s.JournalBytes, s.KeyspaceHits, s.KeyspaceMisses, f.engine.Stats().Clients.Commands}
	}
	before := counters()
	for _, link := range everyPage {
		f.get(link)
		r := f.request(link)
		if r.Method = http.MethodPost; f.send(r).Code != http.StatusMethodNotAllowed {
			t.Errorf("POST /%s was not refused", link)
		}
	}
	if after := counters(); after != before {
		t.Errorf("the journal and the clients' figures went from %v to %v", before, after)
	}
}

func TestPagesWaitForTheWritesTheyShow(t *testing.T) {
	f := newFixture(t)
	for _, link := range []string{"", "keys", "keys?db=1", "key?name=k"} {
		for _, write := range [][]any{{"SET", "k", 1}, {"DEL", "k"}, {"SETBIT", "k", 1_000_000, 1}, {"FLUSHALL"}} {
			f.do(write...)
			if f.send(f.request(link)); !f.session.Durable() {
				t.Errorf("/%s was sent before %s was durable", link, write[0])
			}
		}
	}
}

func TestPagesNeedNothingFromOutside(t *testing.T) {
	f := newFixture(t)
	f.addOneOfEach()
	outside := regexp.MustCompile(`<script|style=|(href|src|action)="(/|\w+:)|url\(|@import`)
	for _, link := range append(everyPage, "key?name=missing", "missing") {
		w := f.send(f.request(link))
		if !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") || w.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("/%s has the headers %v", link, w.Header())
		}
		if found := outside.FindString(w.Body.String()); found != "" {
			t.Errorf("/%s has %q", link, found)
		}
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	f := newFixture(t)
	f.addOneOfEach()
	for link, cause := range map[string]string{
		"keys?db=16":                             "db must be a whole number from 0 to 15",
		"?db=-1":                                 "db must",
		"keys?cursor=x":                          "cursor must",
		"key?name=set&cursor=x":                  "cursor must",
		"key?at=x":                               "at must",
		"key?name=bits&from=9&to=8":              "to must be a whole number from 9",
		"key?name=bits&from=9223372036854775808": "from must",
		"key?name=board&year=2025":               "year must be a whole number from 1970 to 2024",
		"keys?q=100%":                            "invalid URL escape",
		"key?name=board&user=a;b":                "invalid semicolon",
		"keys?type=stream":                       "type must be one of string, set, checkin",
		"key?name=board&user=" + strings.Repeat("u", 257): "at most 256 bytes",
		"keys?q=" + strings.Repeat("q", 257):              "at most 256 bytes",
	} {
		f.getStatus(link, http.StatusBadRequest).shows(cause)
	}
	f.do("SET", "", "the empty key")
	for _, link := range []string{"key", "key?name=missing", "key?at=7", "key?name=bits&db=1"} {
		f.getStatus(link, http.StatusNotFound).shows("no such key")
	}
}

func TestKeyMayChangeAtAnyStep(t *testing.T) {
	f := newFixture(t)
	for _, key := range []string{"bits", "board", "set"} {
		for _, change := range [][]any{{"DEL", key}, {"SET", key, "text"}, {"FLUSHALL"}} {
			for at, steps := 0, 1; at < steps; at++ {
				f.do("FLUSHALL")
				f.addOneOfEach()
				steps = 0
				w := f.getInterrupted("key?name="+key, func() {
					if steps++; steps == at+1 {
						f.do(change...)
					}
				})
				if w.Code != http.StatusOK && w.Code != http.StatusNotFound && w.Code != http.StatusConflict {
					t.Errorf("%v at step %d: %d\n%s", change, at, w.Code, w.Body)
				}
			}
		}
	}
}

func TestBusyPagesHoldUpNeitherHealthNorMetrics(t *testing.T) {
	f := newFixture(t)
	for range maxPages {
		f.turns <- struct{}{}
	}
	f.get("healthz")
	f.get("metrics")
	gone, leave := context.WithCancel(t.Context())
	leave()
	if w := f.send(f.request("").WithContext(gone)); w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" {
		t.Errorf("a page without a turn: %d", w.Code)
	}
}

func TestHealthFollowsTheStore(t *testing.T) {
	f := newFixture(t)
	f.get("healthz")
	f.close()
	f.getStatus("healthz", http.StatusServiceUnavailable)
	f.getStatus("key?name=any", http.StatusInternalServerError).shows(storage.ErrClosed.Error())
	f.open()
}

func TestMetrics(t *testing.T) {
	f := newFixture(t)
	f.do("SELECT", 3)
	f.do("SET", "a", 1, "EX", 100)
	f.do("SET", "b", 1)
	f.do("GET", "missing")
	body := f.get("metrics").html
	family := regexp.MustCompile(`# HELP (bitroll_\w+) .+\n# TYPE (\w+) (?:gauge|counter)\n((?:\w+(?:\{\w+="[^"]*"\})? [\d.]+\n)+)`)
	if rest := family.ReplaceAllString(body, ""); rest != "" {
		t.Errorf("not in Prometheus's format:\n%s", rest)
	}
	for _, line := range []string{
		`bitroll_keys{db="0"} 0`, `bitroll_keys{db="3"} 2`, `bitroll_expiring_keys{db="3"} 1`, `bitroll_build_info{version="dev"} 1`,
		"bitroll_keyspace_misses_total 1", "# TYPE bitroll_keyspace_misses_total counter", "bitroll_unsaved_changes 2",
	} {
		if !strings.Contains(body, "\n"+line+"\n") {
			t.Errorf("no line %q", line)
		}
	}
	for _, m := range metrics(f.engine.Stats()) {
		if !strings.Contains(body, "\nbitroll_"+m.name+" ") {
			t.Errorf("no metric %s", m.name)
		}
	}
}
