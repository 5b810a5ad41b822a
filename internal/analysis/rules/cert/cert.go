// Package cert holds the rules about certificates, and what keeps them from being renewed or accepted.
package cert
