package get

import "maps"

// builtinColumns holds, by plural.group, the columns that the API servers themselves define.
var builtinColumns = merge(workloadColumns, networkColumns, storageColumns, clusterColumns, openShiftColumns)

func merge(areas ...map[string][]column) map[string][]column {
	all := map[string][]column{}
	for _, area := range areas {
		maps.Copy(all, area)
	}
	return all
}
