package index

import (
	"encoding/base64"
	"slices"
	"strings"
)

// findCredentials notes the values of v that stand in fields meant for one.
func (w *worker) findCredentials(o *Object, v *Value) {
	switch {
	case v.IsMap() && v.Text("value") != "" && namesCredential(v.Text("name")): // an environment variable
		w.addCredential(v.Text("value"))
	case v.IsMap() && holdsCredential(v.Text("path")): // a file of a MachineConfig
		w.addCredential(v.Text("contents", "source"))
	}
	for _, kid := range v.Each() {
		switch key, text := kid.Key(), kid.Text(); {
		case key == "httpSecret", key == "passwordHash", key == "secret" && o.Kind == "OAuthClient",
			v.Key() == "additionalSecrets", strings.HasSuffix(key, "Proxy") && strings.Contains(text, "@"):
			w.addCredential(text)
		case text == "":
			w.findCredentials(o, kid)
		}
	}
}

func (w *worker) addCredential(value string) {
	if value != "" {
		w.credentials = append(w.credentials, w.keep(value))
	}
}

// namesCredential tells REGISTRY_HTTP_SECRET from TLS_SECRET_NAME.
func namesCredential(variable string) bool {
	variable = strings.ToUpper(variable)
	for _, ending := range []string{"SECRET", "PASSWORD", "PASSWD", "TOKEN", "SECRETKEY", "SECRET_KEY", "ACCESSKEY", "ACCESS_KEY", "API_KEY", "APIKEY", "ACCOUNTKEY"} {
		if strings.HasSuffix(variable, ending) {
			return true
		}
	}
	return false
}

func holdsCredential(path string) bool {
	return strings.HasSuffix(path, "/config.json") || strings.HasSuffix(path, "/auth.json") ||
		strings.HasSuffix(path, "pull-secret.json") || strings.HasSuffix(path, ".key")
}

// plainKeys hold settings that sit beside a credential, and whose values are ordinary words elsewhere.
var plainKeys = []string{"namespace", "region", "username", "user", "database", "host", "port", "type"}

// findSecretValues notes the values that oc did not replace by their length.
func (w *worker) findSecretValues(secret *Value) {
	for _, value := range secret.Each("stringData") {
		w.addCredential(value.Text())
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
			w.addCredential(text)
		}
	}
}
