package yamlscan

import "slices"

// Rewrite returns root with the text that replace gives for each scalar. replace gets the nodes from root down
// to the scalar, and must not keep the slice. root stays as it is, and is itself the result where nothing changes.
func Rewrite(root *Node, replace func(path []*Node) string) *Node {
	if root == nil {
		return nil
	}
	return rewrite(append(make([]*Node, 0, 16), root), replace)
}

func rewrite(path []*Node, replace func([]*Node) string) *Node {
	n := path[len(path)-1]
	if n.text != "" {
		if text := replace(path); text != n.text {
			return &Node{key: n.key, text: text, line: n.line, kind: String}
		}
		return n
	}
	result := n
	for i := range n.kids {
		kid := rewrite(append(path, &n.kids[i]), replace)
		if kid == &n.kids[i] {
			continue
		}
		if result == n {
			result = &Node{key: n.key, kids: slices.Clone(n.kids), line: n.line, kind: n.kind}
		}
		result.kids[i] = *kid
	}
	return result
}
