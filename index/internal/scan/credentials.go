package scan

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"inquest/index/internal/yamlscan"
)

// findCredentials notes the values of v that stand in fields meant for one.
func findCredentials(r *fileReader, o *Object, v *yamlscan.Node) {
	switch {
	case v.IsMap() && v.Text("value") != "" && namesCredential(v.Text("name")): // an environment variable
		addCredential(r, v.Text("value"))
	case v.IsMap() && hasUserInfo(v.Text("value")): // one such as DATABASE_URL
		addCredential(r, v.Text("value"))
	case v.IsMap() && isProxyLogin(v.Text("name"), v.Text("value")):
		addCredential(r, v.Text("value"))
	case v.IsMap() && (holdsCredential(v.Text("path")) || isPrivateMode(v.Text("mode"))): // a file of a MachineConfig
		addCredential(r, v.Text("contents", "source"))
	}
	for _, kid := range v.Each() {
		switch key, text := kid.Key(), kid.Text(); {
		case key == "httpSecret", key == "passwordHash", key == "secret" && o.Ref.Kind == "OAuthClient",
			v.Key() == "additionalSecrets", isProxyLogin(key, text):
			addCredential(r, text)
		case text == "":
			findCredentials(r, o, kid)
		}
	}
}

func addCredential(r *fileReader, value string) {
	if value != "" {
		r.out.Credentials = append(r.out.Credentials, r.keep(value))
	}
}

var credentialEndings = []string{
	"SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "_PASS", "_PWD", "_PW", "TOKEN", "SECRETKEY", "SECRET_KEY", "ACCESSKEY",
	"ACCESS_KEY", "API_KEY", "APIKEY", "ACCOUNTKEY", "ACCOUNT_KEY", "PRIVATE_KEY", "ENCRYPTION_KEY", "LICENSE_KEY",
}

// namesCredential tells REGISTRY_HTTP_SECRET from TLS_SECRET_NAME.
func namesCredential(variable string) bool {
	variable = strings.ToUpper(variable)
	for _, ending := range credentialEndings {
		if strings.HasSuffix(variable, ending) {
			return true
		}
	}
	return false
}

func hasUserInfo(value string) bool {
	_, rest, isURL := strings.Cut(value, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return isURL && strings.Contains(authority, "@")
}

func isProxyLogin(name, value string) bool {
	return strings.Contains(value, "@") && strings.HasSuffix(strings.ToLower(name), "proxy")
}

func isPrivateMode(mode string) bool {
	const othersRead = 0o004
	if mode == "" {
		return false
	}
	bits, err := strconv.ParseInt(mode, 0, 32)
	return err == nil && bits&othersRead == 0
}

func holdsCredential(path string) bool {
	return strings.HasSuffix(path, "/config.json") || strings.HasSuffix(path, "/auth.json") ||
		strings.HasSuffix(path, "pull-secret.json") || strings.HasSuffix(path, ".key")
}

// plainKeys hold settings that sit beside a credential, and whose values are ordinary words elsewhere.
var plainKeys = []string{"namespace", "region", "username", "user", "database", "host", "port", "type"}

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// findSecretValues notes the values that oc did not replace by their length.
func findSecretValues(r *fileReader, secret *yamlscan.Node) {
	if applied := secret.Text("metadata", "annotations", lastApplied); applied != "" {
		// oc leaves the values in this copy. One that does not parse is masked whole, and teaches nothing.
		if v, err := yamlscan.Parse(applied, 1, yamlscan.Select("data stringData")); err == nil {
			findSecretValues(r, v)
		}
	}
	for _, value := range secret.Each("stringData") {
		if !slices.Contains(plainKeys, value.Key()) {
			addCredential(r, value.Text())
		}
	}
	for _, value := range secret.Each("data") {
		if strings.HasSuffix(value.Key(), ".crt") || slices.Contains(plainKeys, value.Key()) {
			continue
		}
		plain, err := base64.StdEncoding.DecodeString(value.Text())
		if err != nil {
			plain = []byte(value.Text())
		}
		if text := string(plain); !strings.HasSuffix(text, " bytes long") {
			addCredential(r, text)
		}
	}
}
