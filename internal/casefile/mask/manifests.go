package mask

import (
	"strings"

	"inquest/internal/base/match"

	"gopkg.in/yaml.v3"
)

// nestsCredential matches a document whose structure, and no single line, may show a value to be a credential.
var nestsCredential = match.MustCompile(`kind"?: *"?Secret\b|(?i:password|secret|token|key)"?:\s*\{?\s*"?value"?:`)

// maskDocument masks a field that may hold YAML or JSON, such as the manifest of a Secret in a ConfigMap.
func (m *Masker) maskDocument(text string) string {
	masked := m.Mask(text)
	if !strings.Contains(text, "Secret") && !strings.Contains(text, "value:") && !strings.Contains(text, `value":`) || !nestsCredential.MatchString(text) {
		return masked
	}
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil { // its end, or no document at all
			return masked
		}
		for _, credential := range m.credentialsIn(&document, "") {
			for line := range strings.Lines(credential) {
				const shortest = 4 // anything shorter is a part of too many words
				if line = strings.TrimSpace(line); len(line) >= shortest {
					masked = strings.ReplaceAll(masked, line, Redacted)
				}
			}
		}
	}
}

// credentialsIn returns the values of Secrets below a node, and what stands as the value of a field that is named like a credential.
func (m *Masker) credentialsIn(node *yaml.Node, key string) (found []string) {
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			found = append(found, m.credentialsIn(item, "")...)
		}
		return found
	}
	isSecret := false
	for i := 1; i < len(node.Content); i += 2 {
		isSecret = isSecret || node.Content[i-1].Value == "kind" && node.Content[i].Value == "Secret"
	}
	for i := 1; i < len(node.Content); i += 2 {
		switch name, field := node.Content[i-1].Value, node.Content[i]; {
		case isSecret && (name == "data" || name == "stringData"):
			for n := 1; n < len(field.Content); n += 2 {
				found = append(found, field.Content[n].Value)
			}
		case name == "value" && field.Value != "" && m.isField(key, field.Value):
			found = append(found, field.Value)
		default:
			found = append(found, m.credentialsIn(field, name)...)
		}
	}
	return found
}
