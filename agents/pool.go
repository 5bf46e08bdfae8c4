package agents

import (
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"switchboard/conversation"
)

// Share shows the open tasks to several members at once, each task once to each, and as more are added those too.
// It returns when all have seen all and none is at work, or after an error when none is at work.
func (t Tasks) Share(members []*Agent, work func(key string, member *Agent, open []Task) error) error {
	p := &pool{Tasks: t, Cond: sync.NewCond(new(sync.Mutex)), members: len(members)}
	t.stage.pool = p
	return sideBySide(len(members), func(i int) error {
		defer p.leave()
		var seen []Task
		for n := 1; ; n++ {
			key := "pool/" + members[i].ID + "/" + strconv.Itoa(n)
			open := p.next(key, members[i], seen)
			if len(open) == 0 {
				return nil
			}
			if err := work(key, members[i], open); err != nil {
				return err
			}
			seen = append(seen, open...)
		}
	})
}

// pool is members that share a task list. Its waits need no context, since whoever is busy ends with the turn.
type pool struct {
	Tasks
	*sync.Cond
	members int
	idle    int // how many have found nothing to do since the list last grew
	closed  bool
}

// next waits for open tasks that a member has not seen. They are journalled, so that a resumed run is shown the same.
func (p *pool) next(key string, member *Agent, seen []Task) (open []Task) {
	path := p.stage.path + key
	if stored, ok := p.stage.run.journal.find(path); ok && json.Unmarshal([]byte(stored.Output), &open) == nil {
		return open
	}
	p.L.Lock()
	defer p.L.Unlock()
	for !p.closed {
		open = slices.DeleteFunc(p.List(), func(task Task) bool { return task.State != Open || slices.Contains(seen, task) })
		if len(open) > 0 {
			encoded, _ := json.Marshal(open) // only texts
			p.stage.run.put(entry{Step: conversation.Step{Path: path, Kind: conversation.Remark, Agent: member.ID, Detail: "was shown the open tasks", Output: string(encoded)}})
			return open
		}
		if p.idle++; p.idle == p.members {
			break
		}
		p.Wait()
	}
	return nil
}

// leave closes the pool: either nobody is busy, or the member has met an error that ends the draft.
func (p *pool) leave() {
	p.L.Lock()
	defer p.L.Unlock()
	p.closed = true
	p.Broadcast()
}

// wake tells the members that wait for tasks of a new one.
func (t Tasks) wake() {
	if pool := t.stage.pool; pool != nil {
		pool.L.Lock()
		defer pool.L.Unlock()
		pool.idle = 0
		pool.Broadcast()
	}
}

// Claim gives a task to a member that was shown it by Share, unless someone has it. The key's first outcome stands.
func (t Tasks) Claim(key string, task Task, member *Agent) bool {
	t.stage.pool.L.Lock()
	defer t.stage.pool.L.Unlock()
	path := t.stage.path + key
	if stored, ok := t.stage.run.journal.find(path); ok {
		return stored.Kind == conversation.Task
	}
	if !slices.Contains(t.List(), task) {
		t.stage.run.put(entry{Step: conversation.Step{Path: path, Kind: conversation.Remark, Agent: member.ID, Input: task.Text, Detail: "another member had taken the task"}})
		return false
	}
	task.State, task.Owner = Working, member.ID
	t.note(path, task)
	return true
}
