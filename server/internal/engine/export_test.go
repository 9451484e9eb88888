package engine

import (
	"time"

	"github.com/bitroll/bitroll/server/internal/quota"
	"github.com/bitroll/bitroll/server/internal/resp"
)

func (e *Engine) LimitReplies(bytes int) { e.bounds.replies = bytes }

func (e *Engine) LimitGrowth(bytes int) { e.bounds.growth, e.bounds.scriptGrowth = bytes, bytes }

func (e *Engine) LimitScriptTime(d time.Duration) { e.bounds.scriptTime = d }

func (e *Engine) ClientPool() *quota.Pool { return e.clientMemory }

func (s *Session) TrackedKeys() int { return s.tracker.watcher.Len() }

func (s *Session) ReopenAccount(drop func()) { s.openAccount(drop) }

func (s *Session) FillQueue() { s.queue.size = maxQueuedBytes }

func (s *Session) ReplyWriter() *resp.Writer { return s.call.Reply }

func (s *Session) BufferSize() int { return cap(s.call.Buffer) }

func (l *Slowlog) UpcomingID() int64 { return l.nextID }

func (l *Slowlog) Record(request [][]byte, took time.Duration, addr, name string) {
	l.record(request, took, addr, name)
}

const (
	ErrCachingNoOptIn = errCachingNoOptIn
	ErrCachingOff     = errCachingOff
	ErrClientMemory   = errClientMemory
	ErrExecDoomed     = errExecDoomed
	ErrGrowth         = errGrowth
	ErrNoMulti        = errNoMulti
	ErrOptInAndOut    = errOptInAndOut
	ErrPrefixLimit    = errPrefixLimit
	ErrPrefixNoBcast  = errPrefixNoBcast
	ErrQueueFull      = errQueueFull
	ErrNoTarget       = errNoTarget
	ErrScriptTime     = errScriptTime
	ErrScriptGrowth   = errScriptGrowth
	ErrScriptKilled   = errScriptKilled
	MaxOutboxBytes    = maxOutboxBytes
	ErrSwitchBcast    = errSwitchBcast
	ErrSwitchOpt      = errSwitchOpt
	MaxCopiedReplies  = maxCopiedReplies
	MaxPrefixes       = maxPrefixes
	MaxStaleBytes     = maxStaleBytes
	MaxTrackedBytes   = maxTrackedBytes
	MinClientMemory   = minClientMemory
	SampleEvery       = sampleEvery
	SnapshotPatience  = snapshotPatience
)

var (
	Abridge       = abridge
	ErrorText     = errorText
	ExecAborted   = execAborted
	NewTable      = newTable
	PrefixOverlap = prefixOverlap
)
