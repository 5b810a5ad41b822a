package serve

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"inquest/internal/casefile"
)

const userName = "inquest"

// reviews are the questions that clients ask about themselves, by plural. They are posted, but change nothing.
var reviews = map[string]func(*request) error{
	"selfsubjectreviews": func(r *request) error {
		return r.review("SelfSubjectReview", document{"userInfo": document{"username": userName}})
	},
	"selfsubjectrulesreviews": func(r *request) error {
		all := []string{"*"}
		rules := []document{{"verbs": verbs, "apiGroups": all, "resources": all}}
		return r.review("SelfSubjectRulesReview", document{"resourceRules": rules, "nonResourceRules": []document{}, "incomplete": false})
	},
	"selfsubjectaccessreviews": func(r *request) error {
		body, err := io.ReadAll(io.LimitReader(r.Body, 1<<20))
		verb := verbIn(body)
		switch {
		case err != nil || verb == "":
			return casefile.Invalidf("the review names no verb")
		case slices.Contains(verbs, verb):
			return r.review("SelfSubjectAccessReview", document{"allowed": true})
		}
		return r.review("SelfSubjectAccessReview", document{"allowed": false, "reason": "a gather is read-only"})
	},
}

func (r *request) review(kind string, status document) error {
	return r.answer(document{"kind": kind, "apiVersion": r.apiVersion(), "status": status})
}

// verbIn reads an access review, in JSON or in protobuf.
func verbIn(body []byte) string {
	if envelope, ok := bytes.CutPrefix(body, []byte("k8s\x00")); ok {
		const object, spec, resource, nonResource, verb = 2, 2, 1, 2, 2
		return cmp.Or(string(protobufField(envelope, object, spec, resource, verb)), string(protobufField(envelope, object, spec, nonResource, verb)))
	}
	var review struct {
		Spec struct{ ResourceAttributes, NonResourceAttributes struct{ Verb string } }
	}
	_ = json.Unmarshal(body, &review) // it then has no verb
	return cmp.Or(review.Spec.ResourceAttributes.Verb, review.Spec.NonResourceAttributes.Verb)
}

// protobufField follows field numbers through messages that hold only strings and messages.
func protobufField(message []byte, path ...uint64) []byte {
	if len(path) == 0 {
		return message
	}
	for rest := bytes.NewBuffer(message); ; {
		tag, badTag := binary.ReadUvarint(rest)
		size, badSize := binary.ReadUvarint(rest)
		if badTag != nil || badSize != nil || size > uint64(rest.Len()) {
			return nil
		}
		if content := rest.Next(int(size)); tag>>3 == path[0] {
			return protobufField(content, path[1:]...)
		}
	}
}
