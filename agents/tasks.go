package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/conversation"
)

// The states of a task.
const (
	Open    = "open"
	Working = "working"
	Done    = "done"
	Failed  = "failed"
)

// grantedTask ends the path of the step that put a task on the list, and so took it from the budget.
const grantedTask = "/task"

// Task is an item of a stage's shared list.
type Task struct {
	ID     string // the path of the step that added it
	Text   string
	State  string
	Owner  string // the ID of the member that has it
	Result string
}

// Tasks is a stage's shared list. It lives in the journal, so a resumed run finds it as it was.
type Tasks struct{ stage *Stage }

// Tasks is the stage's shared list.
func (s *Stage) Tasks() Tasks { return Tasks{s} }

// TasksIn reads the task lists of a run from its steps, in the order in which the tasks were added.
func TasksIn(steps []conversation.Step) (tasks []Task) {
	for _, step := range steps {
		if step.Kind != conversation.Task || step.Subject == "" {
			continue
		}
		i := slices.IndexFunc(tasks, func(t Task) bool { return t.ID == step.Subject })
		if i < 0 {
			i, tasks = len(tasks), append(tasks, Task{ID: step.Subject, Text: step.Input})
		}
		tasks[i].State, tasks[i].Owner, tasks[i].Result = step.Detail, step.Agent, step.Output
	}
	return tasks
}

// List is the tasks in the order in which they were added.
func (t Tasks) List() []Task {
	var steps []conversation.Step
	for _, e := range t.stage.run.current(conversation.Task) {
		if e.Stage == t.stage.path {
			steps = append(steps, e.Step)
		}
	}
	return TasksIn(steps)
}

func (t Tasks) note(path string, task Task) {
	t.stage.run.put(entry{Step: conversation.Step{
		Path: path, Kind: conversation.Task, Stage: t.stage.path, Subject: task.ID, Input: task.Text, Detail: task.State, Agent: task.Owner, Output: task.Result,
	}})
}

// Add puts a task on the list, for its owner or, with none, for anyone. If the budget has no room, it says so in words for a model.
func (t Tasks) Add(key, text, owner string) (_ Task, refusal string) {
	return t.add(t.stage.path+key, text, owner)
}

func (t Tasks) add(path, text, owner string) (task Task, refusal string) {
	run := t.stage.run
	task = Task{ID: path + grantedTask, Text: text, State: Working, Owner: owner}
	if owner == "" {
		task.State = Open
	}
	if _, granted := run.journal.find(task.ID); granted {
		return task, ""
	}
	refused, ok := run.journal.find(path + "/refusal")
	if !ok {
		if refused.Detail = run.budget.task(); refused.Detail == "" {
			t.note(task.ID, task)
			t.wake()
			return task, ""
		}
		run.put(entry{Step: conversation.Step{Path: path + "/refusal", Kind: conversation.Refusal, Subject: "a task", Input: text, Detail: refused.Detail}})
	}
	return task, "Not started, because " + refused.Detail + ". Finish with what you have."
}

// Do has a member work on a task, of which it sees only the text and the notes, and records what came of it.
func (t Tasks) Do(ctx context.Context, task Task, member *Agent, notes string) (Output, error) {
	return t.do(ctx, task, t.stage.team.seats[member.ID], notes, false)
}

func (t Tasks) do(ctx context.Context, task Task, member *seat, notes string, helper bool) (Output, error) {
	output, err := t.stage.ask(ctx, task.ID+"/"+member.ID, member, Brief{Task: task.Text, Notes: notes}, helper)
	if output.Member != nil {
		task.State, task.Owner, task.Result = Done, member.ID, output.Text
		if output.Failed {
			task.State = Failed
		}
		t.note(task.ID+"/end", task)
	}
	return output, err
}

// String is the list as a model reads it.
func (t Tasks) String() string {
	var list strings.Builder
	for i, task := range t.List() {
		fmt.Fprintf(&list, "%d. %s [%s]\n", i+1, task.Text, strings.TrimSpace(task.State+" "+t.stage.team.NameOf(task.Owner)))
		if task.Result != "" {
			fmt.Fprintf(&list, "Result: %s\n", task.Result)
		}
	}
	return strings.TrimSpace(list.String())
}

// ListTool lets an agent read the list.
func (t Tasks) ListTool() Action {
	tool := Tool{Name: "list_tasks", Description: "Shows the team's tasks, who has each, and the results so far.", Parameters: reasonParameter}
	return builtInAction(tool, func(context.Context, string, struct{}) (string, error) { return t.String(), nil })
}

// AddTool lets an agent put a task on the list for anyone.
func (t Tasks) AddTool() Action {
	tool := Tool{Name: "add_task", Description: "Adds a task to the team's pool, for any member to take.", Parameters: taskParameter}
	return builtInAction(tool, func(_ context.Context, path string, arguments struct{ Task string }) (string, error) {
		if strings.TrimSpace(arguments.Task) == "" {
			return "The task is missing.", nil
		}
		if _, refusal := t.add(path, arguments.Task, ""); refusal != "" {
			return refusal, nil
		}
		return "Added.", nil
	})
}
