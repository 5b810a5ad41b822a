package mutate

import (
	"regexp"
	"slices"
	"strings"

	"inquest/internal/kube"
)

// These build the pattern of an answer.

func parent(p kube.Path) kube.Path { return slices.Clip(p[:len(p)-1]) }

func exactly(p kube.Path) string { return regexp.QuoteMeta(p.String()) }

func within(p kube.Path) string { return exactly(p) + `(?:[.\[].*)?` }

func anyItem(list kube.Path) string { return exactly(list) + `\[\d+\]` }

func anyOf(patterns ...string) string { return "^(?:" + strings.Join(patterns, "|") + ")$" }
