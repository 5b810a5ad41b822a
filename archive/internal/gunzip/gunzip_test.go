package gunzip

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

func pack(t testing.TB, content []byte, level int, header gzip.Header) []byte {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, level)
	if err != nil {
		t.Fatal(err)
	}
	w.Header = header
	_, err = w.Write(content)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// mixed has text, noise, bytes so rare that their codes are long, and repeats at every distance.
func mixed(seed uint64, size int) (content []byte) {
	random := rand.New(rand.NewPCG(seed, 1))
	for len(content) < size {
		switch random.IntN(4) {
		case 0:
			content = fmt.Appendf(content, "I0803 09:20:%02d controller.go:%d] synced\n", random.IntN(60), random.IntN(900))
		case 1:
			for range 40 {
				content = append(content, byte(min(random.ExpFloat64()*12, 255)))
			}
		default:
			distance := 1 + random.IntN(1<<random.IntN(16))
			for n := random.IntN(1 << random.IntN(10)); n > 0 && distance <= len(content); n-- {
				content = append(content, content[len(content)-distance])
			}
		}
	}
	return content
}

// One Reader serves all tests, as one serves many files in a pass.
var reused = new(Reader)

func unpack(r io.Reader) ([]byte, error) {
	if err := reused.Reset(r); err != nil {
		return nil, err
	}
	return io.ReadAll(reused)
}

func reference(packed []byte) ([]byte, error) {
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(z)
}

// agree allows more bytes before an error, as the reference reads ahead of what it needs.
func agree(t *testing.T, packed []byte) (got []byte, err error) {
	t.Helper()
	want, wantErr := reference(packed)
	got, err = unpack(bytes.NewReader(packed))
	if errors.Is(wantErr, gzip.ErrHeader) && len(packed) > 512 && packed[3]&(hasName|hasComment) != 0 {
		return got, err // the reference limits the length of a name
	}
	if (err == nil) != (wantErr == nil) || !bytes.HasPrefix(got, want) || err == nil && len(got) != len(want) {
		t.Fatalf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
	}
	return got, err
}

var levels = []int{gzip.NoCompression, gzip.HuffmanOnly, gzip.BestSpeed, gzip.DefaultCompression, gzip.BestCompression}

func TestWhatIsPackedComesBack(t *testing.T) {
	for seed, size := range []int{0, 1, 300, windowSize, outputSize, 5 * outputSize} {
		content := mixed(uint64(seed), size)[:size]
		for _, level := range levels {
			member := pack(t, content, level, gzip.Header{Name: "a.tar", Comment: "c", Extra: []byte("xy")})
			packed, want := slices.Concat(member, member), slices.Concat(content, content)
			for _, r := range []io.Reader{bytes.NewReader(packed), iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(packed)))} {
				if got, err := unpack(r); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%d bytes at level %d: got %d, %v", size, level, len(got), err)
				}
			}
		}
	}
}

func TestACutGivesWhatCameBeforeIt(t *testing.T) {
	content := mixed(1, 3000)
	for _, level := range levels {
		packed := pack(t, content, level, gzip.Header{Name: "a"})
		for cut := 1; cut < len(packed); cut++ {
			got, err := agree(t, packed[:cut])
			if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(content, got) {
				t.Fatalf("level %d, cut at %d: got %v, or bytes that were never packed", level, cut, err)
			}
		}
	}
}

func TestEveryFlippedBitIsJudgedAsByTheReference(t *testing.T) {
	for _, size := range []int{20, 700} { // with the fixed code, and with one of its own
		packed := pack(t, mixed(2, size)[:size], gzip.DefaultCompression, gzip.Header{})
		for bit := range 8 * len(packed) {
			flipped := bytes.Clone(packed)
			flipped[bit/8] ^= 1 << (bit % 8)
			_, _ = agree(t, flipped)
		}
	}
}

func TestWhatFollowsAMember(t *testing.T) {
	member := pack(t, []byte("text"), gzip.BestSpeed, gzip.Header{})
	if got, err := agree(t, slices.Concat(member, make([]byte, 512))); string(got) != "text" || !errors.Is(err, gzip.ErrHeader) {
		t.Errorf("padding gave %q, %v", got, err)
	}
	broken := errors.New("the disk broke")
	if _, err := unpack(io.MultiReader(bytes.NewReader(member[:14]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("a failing reader gave %v", err)
	}
	// A fixed block with one match, of length 3 at distance 1, which would reach into the member before it.
	if got, err := agree(t, slices.Concat(member, member[:10], []byte{0x03, 0x02, 0x00})); string(got) != "text" {
		t.Errorf("a match before the start gave %q, %v", got, err)
	}
	header := bytes.Clone(member[:10])
	header[3] |= hasChecksum
	header = binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))
	if got, err := agree(t, slices.Concat(header, member[10:])); string(got) != "text" || err != nil {
		t.Errorf("a header with a checksum gave %q, %v", got, err)
	}
}

func FuzzReader(f *testing.F) {
	for _, level := range levels {
		f.Add(pack(f, mixed(3, 600), level, gzip.Header{}))
	}
	f.Fuzz(func(t *testing.T, packed []byte) { _, _ = agree(t, packed) })
}
