package network_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/network"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestConversionFailing(t *testing.T) {
	s := ruletest.For(t, network.ConversionFailing)
	fails := func(count int, minutes float64) ruletest.Change {
		return func(c *demo.Cluster) {
			for _, when := range demo.Spread(c.Ago(minutes+4), c.Ago(minutes), count) {
				c.Log(c.StaticPod("kube-apiserver", c.Masters[0]), "E", when,
					`failed to list: conversion webhook for toys.example.com/v1beta1, Kind=Widget failed: `+
						`Post "https://convert.toys.svc:443/convert": service "convert" not found`)
			}
		}
	}
	s.Reports("for want of its Service", fails(9, 1), ruletest.Want{
		Severity: diagnose.Warning, First: "crd/widgets.toys.example.com", Says: []string{`service "convert" not found`},
	})
	s.Ignores("Fewer than 5", fails(5, 1), fails(4, 1))
	s.Ignores("over 15 minutes", fails(9, 14), fails(9, 16))
}
