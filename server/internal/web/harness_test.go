package web

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A fixture is a site on a real store. Its day is Wednesday, 2024-10-16.
type fixture struct {
	*testing.T
	*site
	dir     string
	now     time.Time
	session *engine.Session
	replies resp.Writer
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: t.TempDir(), now: time.Date(2024, time.October, 16, 20, 0, 0, 0, time.UTC)}
	f.open()
	t.Cleanup(f.close)
	return f
}

func (f *fixture) open() {
	now := f.now
	clock := func() time.Time { return now }
	store, err := storage.Open(f.dir, storage.Options{Sync: storage.SyncEverySecond, Now: clock})
	if err != nil {
		f.Fatal(err)
	}
	e := engine.New(store, commands.All(), engine.Options{Zone: time.UTC, Now: clock})
	f.site, f.session = newSite(store, e, []string{"Bitroll.Internal", ""}), e.NewLocalSession(&f.replies, func() {})
	f.budget.patience = time.Hour // no result may depend on the machine's speed
}

func (f *fixture) close() {
	f.session.Close()
	if err := f.store.Close(); err != nil {
		f.Error(err)
	}
}

// restart leaves all keys on disk alone, and sets the clock to f.now.
func (f *fixture) restart() {
	f.close()
	f.open()
}

// do runs a command that must succeed, and returns the lines of its reply.
func (f *fixture) do(args ...any) []string {
	f.Helper()
	var request [][]byte
	for _, arg := range args {
		request = append(request, fmt.Append(nil, arg))
	}
	f.session.Execute(request)
	var reply bytes.Buffer
	if _, err := f.replies.WriteTo(&reply); err != nil || reply.Bytes()[0] == '-' {
		f.Fatalf("%v: %s, %v", args[0], &reply, err)
	}
	return strings.Fields(reply.String())
}

// ask returns the words and numbers of a reply, without its nesting. A nil is -1.
func (f *fixture) ask(args ...any) (values []string) {
	f.Helper()
	for _, line := range f.do(args...) {
		if line == "$-1" || line[0] != '*' && line[0] != '$' {
			values = append(values, strings.TrimLeft(line, ":$"))
		}
	}
	return values
}

func (f *fixture) request(link string) *http.Request {
	return httptest.NewRequestWithContext(context.Background(), http.MethodGet, "http://127.0.0.1/"+link, nil)
}

func (f *fixture) send(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	f.ServeHTTP(w, r)
	return w
}

// A document is the body of a response.
type document struct {
	*testing.T
	html string
}

func (f *fixture) get(link string) document { return f.getStatus(link, http.StatusOK) }

func (f *fixture) getStatus(link string, status int) document {
	f.Helper()
	w := f.send(f.request(link))
	if w.Code != status {
		f.Fatalf("%.100s: status %d, want %d:\n%s", link, w.Code, status, w.Body)
	}
	return document{f.T, w.Body.String()}
}

var tag = regexp.MustCompile(`<[^>]*>`)

// text returns the words that a reader sees, tips included.
func (d document) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(d.html, " "))), " ")
}

func (d document) shows(phrases ...string) document {
	d.Helper()
	text := d.text()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			d.Errorf("no %q in: %.1500s", phrase, text)
		}
	}
	return d
}

func (d document) lacks(phrase string) {
	d.Helper()
	if text := d.text(); strings.Contains(text, phrase) {
		d.Errorf("%q in: %.1500s", phrase, text)
	}
}

// all returns what a pattern's one group matches in the markup.
func (d document) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(d.html, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// links returns where the names of keys or users lead.
func (d document) links() []string { return d.all(`<a class="name" href="([^"]*?)(?:#user)?"`) }

// walk follows a list to its end, and returns what pattern finds on the way.
func (f *fixture) walk(link, pattern string) (found []string, pages int) {
	for next := []string{link}; len(next) > 0; pages++ {
		d := f.get(next[0])
		found, next = append(found, d.all(pattern)...), d.all(`rel="next" href="([^"]*)"`)
	}
	return found, pages
}

// interrupted is a context that runs between whenever a page looks at it,
// which is before each step.
type interrupted struct {
	context.Context
	between func()
}

func (c interrupted) Err() error {
	c.between()
	return nil
}

func (f *fixture) getInterrupted(link string, between func()) *httptest.ResponseRecorder {
	return f.send(f.request(link).WithContext(interrupted{context.Background(), between}))
}
