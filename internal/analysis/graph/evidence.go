package graph

import "inquest/index"

// Confidence is how well the archive supports an edge, a link or a finding.
type Confidence int

// The confidences, in falling order.
const (
	Certain  Confidence = iota // a field or the cluster states it
	Likely                     // a message names it, or the platform is built so
	Possible                   // it follows only from circumstances, such as where two things run
)

func (c Confidence) String() string { return [...]string{"certain", "likely", "possible"}[c] }

// Evidence is a place in the archive and what it shows.
type Evidence struct {
	Note string
	// Quote is the cluster's own words, as they stand in the item or line at Origin.
	Quote  string
	Entry  *index.Entry // nil where the place is not on the timeline
	Origin index.Origin
}

// Text joins the note and the quote.
func (e Evidence) Text() string {
	if e.Quote == "" {
		return e.Note
	}
	return e.Note + ": " + e.Quote
}
