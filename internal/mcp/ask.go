package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"inquest/internal/base/prose"
	"inquest/internal/casefile"
)

// A question is the arguments of a tool, which also make its schema.
type question interface {
	// answer writes the whole answer, and may stop once a has failed.
	answer(ctx context.Context, c *casefile.Case, a *answer) error
	offset() int
}

// paging is part of every question.
type paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"lines of the answer to skip; a cut answer names the next offset"`
}

func (p paging) offset() int { return p.Offset }

func readOnlyTool(name, description string) *sdk.Tool {
	return &sdk.Tool{
		Name:        name,
		Description: fmt.Sprintf("%s An answer has at most %d bytes.", description, answerSize),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

func addTool[Q question](protocol *sdk.Server, s *server, name, description string) {
	sdk.AddTool(protocol, readOnlyTool(name, description),
		func(ctx context.Context, _ *sdk.CallToolRequest, q Q) (*sdk.CallToolResult, any, error) {
			result, err := ask(ctx, s, q)
			return result, nil, err
		})
}

// ask is the one way from a question to the assistant, so that no tool can forget a part of it.
func ask[Q question](ctx context.Context, s *server, q Q) (result *sdk.CallToolResult, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	c := s.current
	if c == nil {
		return nil, s.failure
	}
	defer func() {
		if cause := recover(); cause != nil { // one question must not end the session
			err = fmt.Errorf("inquest failed on this question: %v", cause)
		}
		if err != nil {
			const longest = 2000
			err = errors.New(prose.Clip(prose.Printable(c.Mask(err.Error())), longest))
		}
	}()
	if q, err = inRealNames(c, q); err != nil {
		return nil, err
	}
	a := newAnswer(c, q.offset())
	if err := q.answer(ctx, c, a); err != nil && !errors.Is(err, errFull) {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	text := a.text()
	if s.opts.Answered != nil {
		if err := s.opts.Answered(); err != nil {
			return nil, err
		}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
}

// inRealNames takes the stand-ins out of a question, as they are all that the assistant has seen.
func inRealNames[Q question](c *casefile.Case, q Q) (Q, error) {
	if c.Anonymizer == nil {
		return q, nil
	}
	text, err := json.Marshal(q)
	if err == nil {
		err = json.Unmarshal([]byte(c.RestoreJSON(string(text))), &q)
	}
	return q, err
}
