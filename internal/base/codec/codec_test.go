package codec_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"inquest/internal/base/codec"
	. "inquest/internal/testing/testkit"
)

// Drawn has exported fields only so that rapid can fill them.
type Drawn struct {
	Small   int8
	Large   int64
	Ratio   float64
	Flag    bool
	Words   []string
	Pair    [2]uint16
	Counts  map[string][]int32
	Set     map[uint8]struct{}
	Maybe   *string
	Nothing []struct{}
}

func TestAnyValueComesBack(t *testing.T) {
	SeedProperties(t)
	c := codec.For[[]Drawn]()
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.Make[[]Drawn]().Draw(r, "value")
		data, err := c.Encode(&want)
		Must(t, err)
		if got, err := c.Decode(data); err != nil || !reflect.DeepEqual(*got, want) {
			r.Fatalf("got %+v, %v", got, err)
		}
	})
}

type node struct {
	name        string
	self, other *node
	children    []node
	none, empty []int
	detail      fmt.Stringer
	run         func()
}

var nodes = codec.For[node]()

func family() *node {
	root := &node{name: "root", none: nil, empty: []int{}, other: &node{name: "shared"}}
	root.self, root.children = root, []node{{name: "root", other: root.other}}
	return root
}

func TestNumbersOfEverySizeComeBackWhereverTheyStand(t *testing.T) {
	lists := codec.For[[]uint64]()
	numbers := []uint64{247, 248, math.MaxUint64}
	for bit := range 64 {
		numbers = append(numbers, 1<<bit-1, 1<<bit)
	}
	for _, n := range numbers {
		want := []uint64{n, math.MaxUint64, n}
		data, err := lists.Encode(&want)
		Must(t, err)
		got, err := lists.Decode(data)
		Must(t, err)
		Equal(t, "numbers", fmt.Sprint(*got), fmt.Sprint(want))
		if _, err := lists.Decode(data[:len(data)-1]); err == nil {
			t.Errorf("%d is read without its last byte", n)
		}
	}
}

func TestHiddenFieldsAndSharedPointersComeBack(t *testing.T) {
	data, err := nodes.Encode(family())
	Must(t, err)
	got, err := nodes.Decode(data)
	Must(t, err)
	Equal(t, "same value", reflect.DeepEqual(got, family()), true)
	Equal(t, "cycle", got.self == got, true)
	Equal(t, "shared pointer", got.other == got.children[0].other, true)
	Equal(t, "copies of a repeated string", strings.Count(string(data), "root"), 1)
}

func TestWhatCannotBeCarriedIsAnError(t *testing.T) {
	for says, n := range map[string]*node{"func()": {run: func() {}}, "fmt.Stringer": {detail: time.Monday}} {
		if _, err := nodes.Encode(n); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error that names %s", err, says)
		}
	}
}

func TestBrokenBytesNeverPanic(t *testing.T) {
	data, err := nodes.Encode(family())
	Must(t, err)
	for i := range data {
		if _, err := nodes.Decode(data[:i]); !errors.Is(err, codec.ErrMalformed) {
			t.Errorf("cut at %d: got %v", i, err)
		}
		for b := range 256 {
			changed := append([]byte(nil), data...)
			changed[i] = byte(b)
			if got, err := nodes.Decode(changed); (got == nil) == (err == nil) {
				t.Fatalf("byte %d as %d: got %v and %v", i, b, got, err)
			}
		}
	}
}

func TestKnownValuesAreWrittenAsTheirPositions(t *testing.T) {
	written, read := []*node{{name: "first"}, {name: "second"}}, []*node{{}, {}}
	data, err := nodes.Encode(&node{other: written[1]}, codec.KnownAs(written))
	Must(t, err)
	Equal(t, "its content is written", strings.Contains(string(data), "second"), false)
	got, err := nodes.Decode(data, codec.KnownAs(read))
	Must(t, err)
	Equal(t, "it is the reader's own", got.other == read[1], true)
	_, err = nodes.Decode(data, codec.KnownAs(read[:1]))
	Equal(t, "a shorter list is an error", errors.Is(err, codec.ErrMalformed), true)
}

func TestATaggedFieldIsLeftOut(t *testing.T) {
	type cached struct {
		kept    int
		rebuilt func() `codec:"-"`
	}
	c := codec.For[cached]()
	data, err := c.Encode(&cached{kept: 3, rebuilt: func() {}})
	Must(t, err)
	got, err := c.Decode(data)
	Must(t, err)
	Equal(t, "fields", got.kept == 3 && got.rebuilt == nil, true)
}
