package hooks_test

import (
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/hooks"
)

// blocks returns what a conversation gets back after a compaction, and its successor after /clear.
func (t *talk) blocks() []string {
	compacted := t.block()
	t.end(hooks.Clear)
	return []string{compacted, t.rig.talk(t.key.Conversation + "'").start(hooks.Clear)}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestWhatDoesNotSayThatItLastsIsHistoryAndNoRule(t *testing.T) {
	for _, prompts := range [][]string{
		// A ban or a permission for one turn.
		{"Why does the base wobble near the ramp? Don't write code.", "Good, now make the change."},
		{"No new code. Tell me which gain you would touch.", "Fine, edit the controller."},
		{"Explain how the driver is started, don't run anything."},
		{"Commit this now. Use --no-verify for it."},
		{"Reply to my two points before you start building."},
		{"Remove only the last two rows of the table."},
		// Bug reports, remarks and plain requests.
		{"When saving a route, I pick a floor and when a name is typed, select box clears"},
		{"Even if I press the Dock button twice nothing gets sent."},
		{"Before we go on, fix the import error in planner.py."},
		{"hah, not bad."},
		{"Record the prices too. That could be handy in the future."},
		{"Could you save that as a page in docs?"},
		{"Try the launch file. Make sure it starts without any errors."},
		{"we have two tests\n1. speed tracking (no load)\n2. speed tracking with a crate"},
		{"odd, even when i send a fixed speed the cart drifts to the right."},
		{"No arranca el nodo de la camara"},
		// A machine's output.
		{"The page is still blank.\nConsole Log:\napp.js:71 Using settings: {}\n\nPOST https://api.example.org/ 404 (Not Found)\n\napp.js:90 done"},
		{"Element: body > section.tour > ul.stops no-wrap only-wide\nPlace: 300, 20\nmove this below the chart"},
		{"it fails here\nadmin@guide:~/ws# git merge main --ff-only\nUpdating 1a2b3c..4d5e6f"},
		{"the build says: Step 3\nAlways cleaning the cache before a release build\nFetching sources"},
		// Rules with no marker.
		{"Those wheels spin far too fast. 8 rad/s is my ceiling."},
		{"The library stays as it is for the time being; tell me the roadmap."},
		{"Each proposed fix goes to a person for sign-off."},
		{"Three minutes is the longest timeout I can live with."},
		{"Windows support is irrelevant here. Poetry is our package manager."},
		{"Your answers go in Go."},
		{"A cup is gripped from 80 mm above: descend, close, lift."},
		{"Harita ekranında iki hata var, ikisini de düzelt:\n1. Rota çizgisi kayıyor.\n2. Durak adları üst üste biniyor.\nKural: Testleri silmek kesinlikle yasaktır."},
		{"\"Harita ekranında iki hata var, ikisini de düzelt:\n1. Rota çizgisi kayıyor.\n2. Durak adları üst üste biniyor.\nKural: Testleri silmek kesinlikle yasaktır.\""},
		{"不要进入装卸区。"},
		// A goal, a fact, a correction and a failed attempt.
		{"Today's job is to stop the docking overshoot before Friday's school visit."},
		{"The robot is at 10.20.0.7 and its workspace is ~/guide_ws."},
		{"No, wrong file: the controller lives in nav/dock_ctl.py."},
		{"We raised kd yesterday and it got worse."},
	} {
		c := newRig(t).talk("a")
		for _, prompt := range prompts {
			c.prompt(prompt)
		}
		equal(t, prompts[0]+": rules", len(c.memory().Rules), 0)
		for _, text := range c.blocks() {
			lacks(t, text, "The user said")
			for _, prompt := range prompts {
				has(t, text, strings.Trim(oneLine(prompt), `"`)+`"`)
			}
		}
	}
}

func TestARuleWithAMarkerStandsWordForWord(t *testing.T) {
	for _, rule := range []string{
		"Nunca entres en el muelle de carga.", "Fahr niemals in die Laderampe.", "Никогда не заезжай на погрузочную площадку.",
		"Never delete files that match logs/**/*.bag or __pycache__.", "Never pass **kwargs to <base>.",
	} {
		c := newRig(t).talk("a")
		c.prompt(rule)
		for _, text := range c.blocks() {
			has(t, text, `The user said: "`+rule+`"`)
			equal(t, rule+": times shown", strings.Count(text, rule), 1)
		}
	}
}

func TestAReplyIsKeptWithItsQuestionAndAgreedOnlyIfPlain(t *testing.T) {
	for _, test := range []struct{ message, reply, want string }{
		{"Option 1: lower the gain.\nOption 2: add a ramp-down.\n\nWhich one?", "2", `Agreed: "2" in answer to "Option 2: add a ramp-down."`},
		{"A. Keep SQLite\nB. Move to Postgres\n\nWhich do you want?", "A", `Agreed: "A" in answer to "A. Keep SQLite"`},
		{"1. Retry in the client\n2. Wrap the call in a span\n\nI recommend one of these.", "The latter suits me.", `Agreed: "The latter suits me." in answer to "2. Wrap the call in a span"`},
		{"I found four faults. Shall I mend them?", "mend every one", `"mend every one", in answer to "I found four faults. Shall I mend them?"`},
		{"I can add tracing. Want me to?", "Yep, go for it, but let's keep it to the one test file", `one test file", in answer to "I can add tracing. Want me to?"`},
		{"Shall I delete the old maps?", "ok cool. Remind me, what does the nightly job produce?", `produce?", in answer to "Shall I delete the old maps?"`},
		{"I rewrote the guide. Want me to link it from the README too?", "Looks good as it stands, cheers.", `cheers.", in answer to "`},
		{"Want me to link it from the README too?", "Looks good, thanks.", `thanks.", in answer to "`},
		{"¿Borro los mapas viejos?", "sí", `"sí", in answer to "¿Borro los mapas viejos?"`},
	} {
		c := newRig(t).talk("a")
		c.reply(test.message)
		c.prompt(test.reply)
		for _, text := range c.blocks() {
			has(t, text, test.want)
			equal(t, test.reply+" is agreed", strings.Contains(text, "Agreed"), strings.HasPrefix(test.want, "Agreed"))
			lacks(t, text, "The user said")
		}
	}
}
