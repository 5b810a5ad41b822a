package report

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/errtext"
)

type culpritJSON struct {
	Object    RefJSON      `json:"object"`
	Field     string       `json:"field"`
	Value     string       `json:"value"`
	Was       string       `json:"was"`
	ChangedBy string       `json:"changedBy"`
	ChangedAt Moment       `json:"changedAt"`
	Origin    *originJSON  `json:"origin"`
	Signals   []signalJSON `json:"signals"`
}

type signalJSON struct {
	Kind   string      `json:"kind"`
	Note   string      `json:"note"`
	Origin *originJSON `json:"origin"`
}

type errorJSON struct {
	Message string      `json:"message"`
	Origin  *originJSON `json:"origin"`
}

func (r *Report) errorOrNull(err index.Note) *errorJSON {
	if err.Text == "" {
		return nil
	}
	return &errorJSON{r.Mask(strings.TrimSpace(errtext.WithoutFileContent(err.Text))), originOrNull(err.Origin)}
}

func (r *Report) culpritJSON(c cause.Suspect) culpritJSON {
	return culpritJSON{
		Object: RefJSON(c.Object), Field: c.Path, Value: r.Mask(c.Value), Was: r.Mask(c.Was),
		ChangedBy: c.ChangedBy, ChangedAt: Moment(c.ChangedAt), Origin: originOrNull(c.Origin),
		Signals: each(c.Signals, func(s cause.Signal) signalJSON {
			return signalJSON{string(s.Kind), r.Mask(s.Note), originOrNull(s.Origin)}
		}),
	}
}

func (r *Report) culpritOrNull(c *cause.Suspect) *culpritJSON {
	if c == nil {
		return nil
	}
	return new(r.culpritJSON(*c))
}
