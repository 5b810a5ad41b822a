// Package gather holds the rules about what the archive lacks.
package gather
