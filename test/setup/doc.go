// Package setup tests audit workflow, audit init and self-improvement, through the real binary.
package setup
