package main

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	"inquest/internal/demo"
	"inquest/internal/testing/score"
	. "inquest/internal/testing/testkit"
	"inquest/internal/tools/lab/answers"
)

func unpackKept(t *testing.T) string {
	file, err := os.Open(InProject("testdata/lab.tar.xz"))
	Must(t, err)
	defer file.Close()
	plain, err := xz.NewReader(bufio.NewReader(file))
	Must(t, err)
	files := demo.Files{}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return filepath.Join(Folder(t, files), "lab")
		}
		Must(t, err)
		if header.Typeflag == tar.TypeReg {
			files[header.Name], err = io.ReadAll(archive)
			Must(t, err)
		}
	}
}

func TestKeptGathers(t *testing.T) {
	gathers, err := judgeFolder(t.Context(), unpackKept(t))
	Must(t, err)
	Equal(t, "gathers", len(gathers), 30)
	for _, g := range gathers {
		score.Hold(t, "lab/"+g.moment+"/"+g.name, g.Result)
	}
}

func TestWhatWasCreatedBrokenIsTalliedApart(t *testing.T) {
	broken := score.Truth{Culprits: []score.Answer{{Kind: "Service", Name: "api"}}}
	var text strings.Builder
	Must(t, writeTables(&text, []judged{
		{"early", "a", answers.Case{Truth: broken, Change: "typo"}, score.Result{Outcome: score.Silent}},
		{"early", "b", answers.Case{Truth: broken, Change: "zero", CreatedBroken: true}, score.Result{Outcome: score.Silent}},
		{"late", "c", answers.Case{}, score.Result{Outcome: score.Calm}},
	}))
	edited, created, _ := strings.Cut(strings.Join(strings.Fields(text.String()), " "), "created broken")
	for _, row := range []string{"healthy 1 0 0 0 0 0 1 0 typo 1 0 0 0 0 1 0 0 confidence", "no finding 2 ", "early 1 ", "late 1 "} {
		Equal(t, "the edited have "+row, strings.Contains(edited, row), true)
	}
	Equal(t, "the created have their row", strings.Contains(created, "false alarm zero 1 0 0 0 0 1 0 0 created"), true)
}

func TestTheLabTakesOnlyAFolderOfItsOwn(t *testing.T) {
	if _, err := claim(Folder(t, demo.Files{"state/notes.txt": []byte("mine")})); err == nil {
		t.Error("it took a folder with other files")
	}
	dir := t.TempDir()
	lock, err := claim(dir)
	Must(t, err)
	defer lock.Close()
	if _, err := claim(dir); err == nil {
		t.Error("it took a folder that is in use")
	}
}
