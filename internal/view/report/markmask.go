package report

import (
	"inquest/index"
	"inquest/internal/casefile/marks"
)

// maskedMark makes a mark fit to be passed on. It may be from another gather, whose names this case does not know.
func (r *Report) maskedMark(m marks.Mark) marks.Mark {
	r.LearnGather(m.Gather, m.Record.Origin.File)
	r.LearnObject(index.Ref(m.Record.Object), m.Record.Node)
	return m.Rewrite(r.Mask)
}
