// Command lab breaks applications in a real cluster of its own, and scores inquest on the gathers. See docs/lab.md.
//
//	go run ./internal/tools/lab run [-seed N] [-faults N] [-out FOLDER] [-dir FOLDER] [-late TIME] [-controls PERCENT] [-parallel N]
//	go run ./internal/tools/lab score [-list] FOLDER
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
)

var errUsage = errors.New("usage, from the project's root: go run ./internal/tools/lab run [FLAGS] | score [-list] FOLDER")

func main() {
	log.SetFlags(log.Ltime | log.Lmsgprefix)
	log.SetPrefix("lab: ")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	err := dispatch(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	switch args[0] {
	case "run":
		return runLab(ctx, args[1:])
	case "inside": // how run calls this program behind the fence
		return runInside(ctx, args[1:])
	case "score":
		flags := flag.NewFlagSet("score", flag.ExitOnError)
		list := flags.Bool("list", false, "list each gather's outcome, named culprit and truth")
		if err := flags.Parse(args[1:]); err != nil || flags.NArg() != 1 {
			return errUsage
		}
		return scoreFolder(ctx, os.Stdout, flags.Arg(0), *list)
	}
	return errUsage
}
