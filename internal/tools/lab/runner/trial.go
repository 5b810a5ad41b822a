package runner

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"inquest/internal/tools/lab/apps"
	"inquest/internal/tools/lab/cluster"
	"inquest/internal/tools/lab/mutate"
)

// A trial is one application in its namespace. App.Objects follows the edits.
type trial struct {
	*apps.App
	run    *run
	random *rand.Rand

	tool          tool
	level         string
	audit         bool
	edits         []*edit
	createdBroken bool
	symptom       error
}

// An edit is a change that the cluster accepted.
type edit struct {
	mutate.Change
	user, manager string
	at            time.Time
	harmful       bool
}

func newTrial(r *run, app *apps.App, random *rand.Rand) *trial {
	return &trial{
		App: app, run: r, random: random, tool: mutate.Choose(random, tools...),
		level: mutate.Choose(random, "plain", "base", "base", "full", "full"), audit: random.IntN(3) == 0,
	}
}

func (t *trial) chance(percent int) bool { return t.random.IntN(100) < percent }

// ordinary edits the application until it breaks, or has had its share of edits. An error means that there is no sure answer.
func (t *trial) ordinary(ctx context.Context) error {
	edits := mostEdits
	if t.chance(t.run.Controls) {
		edits = t.random.IntN(3)
	}
	flaw, err := t.create(ctx, t.chance(35))
	if err != nil {
		return err
	}
	if flaw != nil && !t.settles(ctx, editPatience+15*time.Second) {
		if lasted, err := t.gatherBroken(ctx); err != nil {
			return err
		} else if lasted {
			t.createdBroken = true
			return t.proveFlaw(ctx, flaw)
		}
	} else if flaw == nil && !t.settles(ctx, startPatience) {
		return fmt.Errorf("it never worked: %w", t.symptom)
	}

	for range edits {
		first, err := t.editAtRandom(ctx, nil)
		if err != nil {
			return err
		}
		if t.settles(ctx, editPatience) {
			continue
		}
		var second *edit
		if t.chance(30) {
			if second, err = t.editAtRandom(ctx, first); err != nil {
				return err
			}
			if t.settles(ctx, 15*time.Second) {
				return errors.New("it recovered after a second edit")
			}
		}
		switch lasted, err := t.gatherBroken(ctx); {
		case err != nil:
			return err
		case lasted:
			return t.prove(ctx, first, second)
		case second != nil:
			return errors.New("it recovered after a second edit")
		}
	}
	return t.gatherHealthy(ctx)
}

func (t *trial) tainted(ctx context.Context) error {
	t.level = "base"
	if _, err := t.create(ctx, false); err != nil {
		return err
	}
	if !t.settles(ctx, startPatience) {
		return fmt.Errorf("it never worked: %w", t.symptom)
	}
	taint := t.newEdit(mutate.Taint(t.random, cluster.Node))
	t.edits = append(t.edits, taint)
	if err := t.carryOut(ctx, taint); err != nil {
		return err
	}
	if t.settles(ctx, editPatience) {
		return errors.New("the taint did no harm")
	}
	if lasted, err := t.gatherBroken(ctx); err != nil || !lasted {
		return errors.Join(errors.New("the fault did not last"), err)
	}
	return t.prove(ctx, taint, nil)
}

// gatherBroken takes both gathers, unless the application recovers between them. The caller has just seen it broken.
func (t *trial) gatherBroken(ctx context.Context) (lasted bool, err error) {
	if err := t.gather(ctx, "early"); err != nil || t.settles(ctx, t.run.Late) {
		return false, err
	}
	return true, t.gather(ctx, "late")
}

func (t *trial) gatherHealthy(ctx context.Context) error {
	if err := errors.Join(t.gather(ctx, "early"), cluster.Sleep(ctx, t.run.Late/2)); err != nil {
		return err
	}
	if !t.settles(ctx, checkEvery) {
		return fmt.Errorf("it broke after its edits had passed: %w", t.symptom)
	}
	t.symptom = nil
	return t.gather(ctx, "late")
}

// prove finds which edits do the harm by undoing them, after the gathers. second was made while the application was broken, or is nil.
func (t *trial) prove(ctx context.Context, first, second *edit) error {
	defer func(seen error) { t.symptom = seen }(t.symptom)
	first.harmful = true
	patience := startPatience
	if second != nil {
		patience = 2 * editPatience
	}
	if err := t.undo(ctx, first); err != nil || t.settles(ctx, patience) {
		return err
	}
	if second == nil {
		return fmt.Errorf("undoing the edit of %s %s did not mend it: %w", mutate.ID(first.Object()), first.Path, t.symptom)
	}
	second.harmful = true
	if err := t.undo(ctx, second); err != nil {
		return err
	}
	if !t.settles(ctx, startPatience) {
		return fmt.Errorf("undoing both edits did not mend it: %w", t.symptom)
	}
	// The first may have been only slow, and the second the whole fault.
	again := *first
	if err := t.carryOut(ctx, &again); err != nil {
		return err
	}
	first.harmful = !t.settles(ctx, 2*editPatience)
	return nil
}

// proveFlaw is prove for an application that was created broken. A field that cannot be edited stays the answer without proof.
func (t *trial) proveFlaw(ctx context.Context, flaw *edit) error {
	err := t.prove(ctx, flaw, nil)
	if err != nil && immutable.MatchString(err.Error()) {
		return nil
	}
	return err
}

var immutable = regexp.MustCompile(`is immutable|updates to statefulset spec|cannot change roleRef|may not change once set`)

// pick returns a change that leaves earlier ones standing. If apart is not nil, it is to another object than apart's.
func (t *trial) pick(apart *edit) *edit {
	for {
		c := mutate.Pick(t.random, t.Objects)
		if !slices.ContainsFunc(t.edits, func(e *edit) bool { return e.Overlaps(c) }) && (apart == nil || mutate.ID(apart.Object()) != mutate.ID(c.Object())) {
			return t.newEdit(c)
		}
	}
}
