// Package workflow holds the rules on workflow files. [Lint] says whether
// a workflow keeps its agent inside the boundary, and [CheckChange] says
// whether an agent may make a change to one.
//
// Both first read the file, in layers:
//
//	yaml.go, node.go        a tree in which aliases and merge keys are written out
//	expression.go           ${{ }} and the contexts that it reads
//	words.go, script.go     arguments, and the commands of a script
//	workflow.go, action.go  jobs, steps and what they use
//	airlock.go              which steps are Airlock's own
//	agent.go, vendors.go    which are agents, and what each maker's settings mean
//	settings.go             an agent's inputs, flags and JSON, as one list
//
// Lint starts in lint.go, and rules.go names its rules:
//
//	credentials.go                       permissions and secrets
//	tools.go, commands.go, edits.go      what the agent may run, fetch and edit
//	scopes.go                            a policy's paths, as a list of tools writes them
//	boundary.go, injection.go, logs.go   what crosses into or out of the agent's job
//
// CheckChange starts in change.go:
//
//	improve.go                           an agent's workflow: only judged values may differ
//	improvesettings.go, improvetools.go  the agent's own settings, and its lists of tools
//	gains.go                             any other workflow: no more power than it had
package workflow
