package command

const (
	// maxQueuedBytes bounds the memory of one transaction's commands, and of its watched keys.
	maxQueuedBytes = 1 << 30
	// maxQueueBlock bounds the block that arguments share, and the memory kept between transactions.
	maxQueueBlock = 1 << 20
	minQueueBlock = 512

	// The memory that an argument and a command take besides their bytes.
	queuedArgOverhead     = 24
	queuedCommandOverhead = 16
)

// A queue holds copies of the commands between MULTI and EXEC. Clients wrap
// whole pipelines in transactions, so it reuses its memory.
type queue struct {
	open   bool
	doomed bool // a command was refused, so EXEC will be too

	expanding  int  // commands with the flag expands
	overflowed bool // a reply of the running EXEC did not fit

	commands []queuedCommand
	args     [][]byte // of all commands
	block    []byte   // holds the latest arguments; a full one is left to them
	size     int
}

type queuedCommand struct {
	cmd *command
	end int // of its arguments in args
}

// add reports false, and adds nothing, if the queue would outgrow limit.
func (q *queue) add(cmd *command, request [][]byte, limit int) bool {
	bytes := 0
	for _, arg := range request {
		bytes += len(arg)
	}
	size := bytes + len(request)*queuedArgOverhead + queuedCommandOverhead
	if size > limit-q.size {
		return false
	}
	q.size += size
	if cmd.flags&expands != 0 {
		q.expanding++
	}
	if bytes > cap(q.block)-len(q.block) {
		q.block = make([]byte, 0, max(bytes, minQueueBlock, min(2*cap(q.block), maxQueueBlock)))
	}
	block := q.block
	for _, arg := range request {
		start := len(block)
		block = append(block, arg...)
		q.args = append(q.args, block[start:len(block):len(block)])
	}
	q.block = block
	q.commands = append(q.commands, queuedCommand{cmd, len(q.args)})
	return true
}

// all yields each command with its request.
func (q *queue) all(yield func(*command, [][]byte) bool) {
	start := 0
	for _, c := range q.commands {
		if !yield(c.cmd, q.args[start:c.end:c.end]) {
			return
		}
		start = c.end
	}
}

// reset closes and empties the queue.
func (q *queue) reset() {
	if q.size > maxQueueBlock {
		*q = queue{}
		return
	}
	clear(q.args)
	*q = queue{commands: q.commands[:0], args: q.args[:0], block: q.block[:0]}
}
