// Package startup keeps Bubble Tea from asking the terminal for its background
// colour as the program starts. inquest never uses the answer, and a terminal
// that does not give one would hold up every command for five seconds.
//
// The question is skipped where CI is set. Go initialises packages in order of
// path once their imports are ready, so this one, which needs only os, comes
// before os/signal and therefore before Bubble Tea.
package startup

import "os"

var borrowed = os.Getenv("CI") == "" && os.Setenv("CI", "1") == nil

// Done restores the environment. Call it once Bubble Tea is initialised.
func Done() {
	if borrowed {
		_ = os.Unsetenv("CI") // it was set a moment ago
	}
}
