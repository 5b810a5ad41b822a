package archive

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"inquest/internal/base/blocks"
	"inquest/internal/base/realpath"
)

// readFolder reads the regular files under root. Links are never followed: what
// a link inside root leads to is read under its own name.
func (p *pass) readFolder(root string) error {
	root, err := realpath.Of(root)
	if err != nil {
		return blocks.WithoutPath(err)
	}
	// Files are read while the walk goes on.
	found := make(chan stream, 1<<14)
	var reading sync.WaitGroup
	for range p.Workers {
		reading.Go(func() {
			for s := range found {
				if p.ctx.Err() == nil {
					p.readFromDisk(s)
				}
			}
		})
	}
	defer reading.Wait()
	defer close(found)
	return filepath.WalkDir(root, func(full string, entry fs.DirEntry, err error) error {
		if full == root {
			return blocks.WithoutPath(err)
		}
		name, _ := filepath.Rel(root, full)
		name = filepath.ToSlash(name)
		switch {
		case !p.countMember():
			return fs.SkipAll
		case err != nil:
			p.damage(name, "cannot be listed: %v", blocks.WithoutPath(err))
		case entry.IsDir():
			if p.Want != nil && !p.Want(name+"/") {
				return fs.SkipDir
			}
		case entry.Type()&fs.ModeSymlink != 0:
			if leadsOutside(root, full) {
				p.Report(Problem{File: name, Message: "a link out of the folder, not followed"})
			}
		case !entry.Type().IsRegular():
			p.Report(Problem{File: name, Message: "a pipe, socket or device, not opened"})
		case p.Want == nil || p.Want(name) || namedAsArchive(name):
			s := stream{path: name, place: &blocks.Place{Path: full}}
			if info, err := entry.Info(); err == nil {
				s.size, s.modTime = info.Size(), info.ModTime()
			}
			p.Progress.Total.Add(s.size)
			found <- s
		}
		return nil
	})
}

func (p *pass) readFromDisk(s stream) {
	f, err := os.Open(s.place.Path)
	if err != nil {
		p.damage(s.path, "cannot be opened: %v", blocks.WithoutPath(err))
		return
	}
	defer f.Close()
	s.r = p.metered(f)
	p.readStream(s)
}

func leadsOutside(root, link string) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return false
	}
	rel, err := filepath.Rel(root, target)
	return err != nil || !filepath.IsLocal(rel)
}
