package trial

import (
	"encoding/json"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

// fire adds firing alerts to Prometheus's rules, each under the rule of its name and severity, or under a new one.
func (g *gather) fire(text []byte) error {
	var alerts []object
	if err := yaml.Unmarshal(text, &alerts); err != nil {
		return err
	}
	name := g.root + "monitoring/prometheus/rules.json"
	if old := g.root + "monitoring/alerts.json"; g.files[old] != nil { // up to 4.8
		name = old
	}
	var answer object
	if err := json.Unmarshal(g.files[name], &answer); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, alert := range alerts {
		labels := child(alert, "labels")
		if labels["alertname"] == nil || alert["activeAt"] == nil {
			return errors.New("an alert needs labels.alertname and activeAt")
		}
		rule := ruleFor(child(answer, "data"), labels)
		rule["state"] = "firing"
		rule["alerts"] = append(items(rule["alerts"]), merge(object{"state": "firing", "value": "1e+00"}, alert))
	}
	var err error
	g.files[name], err = json.Marshal(answer)
	return err
}

func ruleFor(data, labels object) object {
	for _, group := range items(data["groups"]) {
		for _, item := range items(asObject(group)["rules"]) {
			rule := asObject(item)
			severity := child(rule, "labels")["severity"]
			if rule["name"] == labels["alertname"] && (severity == nil || severity == labels["severity"]) {
				return rule
			}
		}
	}
	rule := object{"name": labels["alertname"], "type": "alerting", "health": "ok", "labels": object{"severity": labels["severity"]}}
	data["groups"] = append(items(data["groups"]), object{"name": labels["alertname"], "rules": []any{rule}})
	return rule
}
