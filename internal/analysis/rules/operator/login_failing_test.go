package operator_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestLoginFailing(t *testing.T) {
	s := ruletest.For(t, operator.LoginFailing)
	logins := func(level, message string, count int, minutes float64) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(`
				App openshift-authentication/oauth-openshift: {}
				OAuth cluster: {spec: {identityProviders: [{name: staff, type: LDAP, ldap: {url: "ldaps://ldap.example/ou=staff"}}]}}`)(c)
			for _, when := range demo.Spread(c.Ago(minutes+20), c.Ago(minutes), count) {
				c.Log(c.Pod("openshift-authentication", "oauth-openshift", ""), level, when, message)
			}
		}
	}
	const untrusted = `Error authenticating "kim" with provider "staff": LDAP Result Code 200 "Network Error": ` +
		`x509: certificate signed by unknown authority`
	fault := logins("E", untrusted, 5, 2)
	s.Reports("an untrusted directory", fault, ruletest.Want{
		Severity: diagnose.Warning, Culprit: "OAuth cluster spec.identityProviders[name=staff]",
		Says: []string{"unknown authority", "ldap.example"},
	})
	s.Ignores("wrong password", fault, logins("I", `Login with provider "staff" failed for "kim"`, 5, 2))
	s.Ignores("wrong password", fault, logins("I", `error authenticating "kim": LDAP Result Code 49 "Invalid Credentials"`, 5, 2))
	s.Ignores("Fewer than 3", logins("E", untrusted, 3, 2), logins("E", untrusted, 2, 2))
	s.Ignores("over an hour", logins("E", untrusted, 5, 59), logins("E", untrusted, 5, 61))
}
