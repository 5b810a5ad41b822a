package describe

import (
	"slices"
	"strings"
)

func operator(s *subject, f *fields) {
	f.group("Versions", func(f *fields) {
		for _, v := range s.Each("status", "versions") {
			f.addOrNone(v.Text("name"), v.Text("version"))
		}
	})
	f.tree("Extension", s.Get("status", "extension"))
	var rows [][]string
	for _, v := range s.Each("status", "relatedObjects") {
		resource := strings.TrimSuffix(v.Text("resource")+"."+v.Text("group"), ".")
		rows = append(rows, []string{resource, v.Text("namespace"), v.Text("name")})
	}
	slices.SortStableFunc(rows, slices.Compare)
	f.table("Related Objects", []string{"Resource", "Namespace", "Name"}, rows)
}
