package policy

import "testing"

func TestWhichValidatorsReadTheChange(t *testing.T) {
	for argument, want := range map[string]bool{
		"{diff}": true, "FILE={diff}": true, "cat {staged:a b.json} | wc": true, "{base:a}": true, "{result}": true, "{proposals}": true,
		"{files}": false, "test": false, "echo ${diff}": false, "${base:-main}": false, "f({base: 1})": false,
	} {
		if got := (Validator{Command: Command{Run: Argv{"check", argument}}}).ReadsChange(); got != want {
			t.Errorf("%s: got %v", argument, got)
		}
	}
}
