package web

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

const (
	// maxPages is how many pages are worked on at once; others wait, up to maxWait.
	maxPages = 2
	maxWait  = 10 * time.Second

	policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed assets
var assets embed.FS

type site struct {
	store     *storage.Store
	engine    *engine.Engine
	hosts     []string
	templates *template.Template
	turns     chan struct{}
	budget    budget
}

func newSite(store *storage.Store, engine *engine.Engine, hosts []string) *site {
	s := &site{
		store: store, engine: engine, budget: standardBudget, hosts: []string{"localhost"}, turns: make(chan struct{}, maxPages),
		templates: template.Must(template.New("").Funcs(formats()).ParseFS(assets, "assets/*.html")),
	}
	for _, host := range hosts {
		s.hosts = append(s.hosts, hostName(host))
	}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")

	switch _, password, _ := r.BasicAuth(); {
	case !s.answers(r.Host):
		http.Error(w, "This host name is not allowed. Use the server's IP address, or list the name in http-hosts.", http.StatusMisdirectedRequest)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "The dashboard is read-only.", http.StatusMethodNotAllowed)
	case r.URL.Path == "/healthz":
		s.serveHealth(w, r)
	case !s.engine.Settings.Admits([]byte(password)):
		header.Set("WWW-Authenticate", `Basic realm="Bitroll", charset="UTF-8"`)
		http.Error(w, "Give the server's password, with any user name.", http.StatusUnauthorized)
	default:
		s.route(w, r)
	}
}

func (s *site) route(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/metrics":
		s.serveMetrics(w)
	case "/style.css", "/icon.svg":
		http.ServeFileFS(w, r, assets, "assets"+r.URL.Path)
	case "/":
		s.servePage(w, r, overviewPage)
	case "/keys":
		s.servePage(w, r, keysPage)
	case "/key":
		s.servePage(w, r, keyPage)
	default:
		http.NotFound(w, r)
	}
}

// answers guards against DNS rebinding, which needs a name that the attacker
// owns. Some probes send no name, but no browser does.
func (s *site) answers(host string) bool {
	name := hostName(host)
	_, err := netip.ParseAddr(name)
	return host == "" || err == nil || name != "" && slices.Contains(s.hosts, name)
}

func hostName(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

func (s *site) serveHealth(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.store.Err() != nil || r.Context().Err() != nil:
		http.Error(w, "failing", http.StatusServiceUnavailable)
	case s.store.DamagedReads() > 0:
		http.Error(w, "damaged", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}

// A page is a template's name and what it shows.
type page struct {
	template string
	Title    string
	DB       int
	Body     any
}

func (s *site) servePage(w http.ResponseWriter, r *http.Request, fill func(*view) page) {
	html, status := s.render(r, fill)
	if html == nil {
		w.Header().Set("Retry-After", "5")
		http.Error(w, http.StatusText(status), status)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(html)
}

// render gives up its turn before the page is sent, so a slow reader holds none.
func (s *site) render(r *http.Request, fill func(*view) page) (html []byte, status int) {
	waiting, stop := context.WithTimeout(r.Context(), maxWait)
	defer stop()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-waiting.Done():
		return nil, http.StatusServiceUnavailable
	}
	v := s.newView(r)
	p := fill(v)
	p.DB, status = v.db, http.StatusOK
	if err := v.close(); err != nil {
		failure := refusal{http.StatusInternalServerError, err.Error()}
		errors.As(err, &failure)
		status = failure.status
		p = page{"problem", http.StatusText(status), v.db, failure.text}
	}
	var out bytes.Buffer
	if err := s.templates.ExecuteTemplate(&out, p.template, p); err != nil {
		return nil, http.StatusInternalServerError
	}
	return out.Bytes(), status
}
