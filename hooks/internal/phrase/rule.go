package phrase

import (
	"slices"
	"strings"
)

// Force is how surely a sentence is a prohibition or a standing order.
type Force int

// The forces.
const (
	NoRule   Force = iota
	Doubtful       // it may be meant for the moment only
	Firm
)

var (
	// fillers may stand before an order without changing it.
	fillers = lexicon{list: `please, also, and, but, so, then, just, now, ok, okay, oh, hey, btw, well, yes, yeah, no no, again,
		actually, kindly, simply, definitely, absolutely, really, seriously, still, plus, lets, try to, try and, do try to,
		i want you to, i need you to, id like you to, i would like you to, i am asking you to, i told you to, i said,
		you should, you need to, you have to, you are to, we should, we need to, we have to, for now, for today, today,
		can you, could you, would you, will you`}
	conjunctions = lexicon{list: "and, but, so, then, or, please, just, also"}

	// The orders start a clause.
	firmOrders = lexicon{list: `always, avoid, refrain, steer clear, stay away, stay out, stay off, stay clear, stay under,
		stay below, stay within, stay behind, stay inside, stay at least, stay on, stay in, stay to, stay left, stay right,
		stay close, keep away, keep out, keep off, keep clear, make sure, makesure, be sure, ensure, make certain, see to it,
		remember to, remember not, remember that, be careful not, take care not, careful not, not to, hands off, stick to,
		stick with, stop *ing, quit *ing, no *ing, no more, no faster, no closer, no further, no higher, no longer, ask me before,
		ask before, ask first, ask me first, check with, confirm with, get my, get permission, get approval, limit, cap, restrict,
		whenever, every time, each time, any time, anytime, everytime, rule, new rule, promise`}
	doubtfulOrders = lexicon{list: `keep, stay, skip, leave, only, maintain, prefer, treat, remember, be careful, be gentle,
		be polite, be quiet, be brief, watch out, beware, mind the, mind your, yield, give way, hold off, wait until, wait for my,
		call me *, address, speak, nobody, no one, nothing, not the, not in, not through, not via, not near, not past, not before,
		not until, not without, not while, not during, not too, except, max, maximum, minimum, important, give * priority, obey`}
	// passing are the orders' look-alikes that hold for the moment or are no order at all.
	passing = lexicon{list: `keep going, keep on, keep it up, keep up, keep at it, keep driving, keep moving, keep working,
		keep trying, keep getting, keep seeing, stay there, stay here, stay put, stay tuned, leave now, leave it, leave the * now,
		leave for, only #, only one, only two, only a, only the * is, only joking, only kidding, only just, no kidding, no nothing,
		no thing, no more questions, no warning, remember when, remember how, remember what, nothing is, nothing was, nothing *ed,
		nothing else, nothing to, nothing much, nothing yet, nothing happens, nobody is, nobody was, nobody *ed, no one is,
		no one was, no one *ed, not to worry, not the best, not the case, not too bad, always *ed, always a, always the, always good,
		always nice, address is, limit is not, stop everything`}

	// The markers may stand anywhere.
	firmMarkers = lexicon{list: `must not, must never, must always, must only, should never, should always, should only, shall not,
		shall never, may only, can only, only ever, not ever, not allowed, not permitted, never allowed, only allowed, not supposed to,
		not authorised, not authorized, not to be, are not to, is not to, forbidden, forbid, prohibited, banned, barred, off limits,
		off limit, offlimits, out of bounds, no go, nogo, from now on, from here on, going forward, from this point, in future,
		henceforth, at all times, at all costs, under no, under any circumstances, on no account, at no time, at no point, in no case,
		no matter what, whatever you do, without asking, without my, without permission, without checking, without approval,
		unless i, until i say, until i tell, until further notice, standing order, as a rule, the rule is, ground rule, staff only,
		not want you, never want, not want the robot, not want it *ing, rather you, prefer you, prefer that you, prefer if you,
		you may not, you will not, you can not go, you can not use, you can not enter, you should not, we should not,
		for the rest of, no entry, no access`}
	doubtfulMarkers = lexicon{list: `must, should not, shall, may not, you can not, speed limit, max speed, maximum speed, top speed,
		no more than, no faster than, no closer than, at most, not exceed, only when, only if, only after, only with, only during,
		is closed, are closed, is restricted, is reserved, is private, is unsafe, not safe, not okay to, not ok to, not acceptable,
		unacceptable, needs my, need my, requires my, require my, has to stay, have to stay, needs to stay, should stay, is to stay,
		is to be, are to be, is mandatory, is required, right of way, by default, every time, each time, at every, at each, whenever,
		before every, before each, after every, after each, not for you, not want any, not want to see, not like it when, better not,
		you always, we always, we only, you only, to always, to never, in the future, next time, is essential, is vital, is critical`}
	// guesses use a marker for something other than an order.
	guesses = lexicon{list: `i must, must have, must be a, must be the, must be some, that must, there must, shall we, shall i, i should,
		i may, should not have, should not matter, should not take, should not be a, should not be hard, should not be too,
		should not be long, may not be, may not have, may not work, may not know, can not see, can not be serious, 403 forbidden,
		no longer, not * anymore, not * * anymore, not * any more, not off limits, not forbidden, was not allowed, were not allowed,
		was forbidden, was off limits, was banned`}

	// stative verbs after "do not" or "never" make a remark, not an order.
	stative = lexicon{list: `know, mind, worry, think, care, understand, get it, get why, get what, get how, get me wrong, see, remember,
		recall, believe, suppose, like, need, want, have, seem, feel, agree, mean, work, match, matter, exist, panic, sweat, bother,
		really, even know, quite, been, seen, heard, thought, knew, saw, said, had, got, was, did, went, came, made, told, took, gave,
		found, meant, done, gone, felt, ran, left, sent, before, you, we, they, i, look right, look good, ask me why, be sorry, be silly`}
	narrators = lexicon{list: `i, ive, id, ill, they, it, he, she, who, which, that, people, why, if, when, have, has, had, was, were,
		would, could, will, is, are, am, almost, than, or, these, those, still, probably, usually, weve, youve, can`}
	conditions = lexicon{list: `if, when, before, after, while, unless, until, once, during, in case, near, around, on the, in the, as long as`}
	commands   = lexicon{list: `stop, wait, ask, tell, slow, go, use, take, say, call, return, let, check, give, move, drive, pause, halt,
		announce, warn, report, notify, alert, back, turn, pull, run, speak, be, confirm, head, switch, reduce, send, log, sound, offer,
		greet, answer, reply, dock, hold, lower, point, direct, put, write, add, beep, honk, get, come, play`}
	asking = lexicon{list: `what, why, how, where, who, which, is it, is the, is there, is that, are you, are we, are there, do you, do we,
		do i, did, does, should i, should we, can i, can we, have you, when is, when do, when did, when will, was it, was the, i wonder`}
	requests  = lexicon{list: "can you, could you, would you, will you, please, can we, could we"}
	tags      = lexicon{list: "ok, okay, alright, all right, right, understood, got it, please, yeah, clear, will you, tamam mi, olur mu"}
	hearsay   = lexicon{list: "sign says, sign said, sign reads, it says, it said, log says, error says, message says, you said, you told, you wrote"}
	onlyNouns = lexicon{list: `problem, problems, worries, worry, idea, clue, thanks, thank, rush, hurry, need, way, luck, change, changes, big,
		good, not, i, it, that, we, you, the, this, he, she, they, one, wait, sorry, wonder, doubt, matter, errors, error, response, output,
		reply, answer, offence, pressure, issue, issues, thats, go, take, use, do, lets, just, please, sign, data, signal, objection, objections`}
)

// Force tells how surely the sentence is a prohibition or a standing order.
func (s Sentence) Force() Force {
	words, isQuestion := s.statement()
	switch {
	case len(words) == 0, isQuestion && !requests.in(words) && !s.ordersFirst():
		return NoRule
	case s.listed:
		return Firm
	}
	force := s.turkishForce()
	conditional := false
	for n := range s.clauses {
		clause := s.clause(n)
		if at := hearsay.find(clause); at >= 0 {
			clause = clause[:at]
		}
		force = max(force, markerForce(clause), negationForce(clause), clauseForce(clause))
		bare := fillers.after(clause)
		if conditional && commands.starts(bare) > 0 || isStandingCondition(bare) {
			force = max(force, Doubtful)
		}
		conditional = conditional || conditions.starts(bare) > 0 && occasion.starts(bare) == 0
	}
	return force
}

// occasion starts a condition that is met once.
var occasion = lexicon{list: `when you are done, when you are ready, when you get there, when done, when ready, when you finish, after that,
	after this, once you are, once done, once that, if so, if not, if possible, if you can, if you want, if you like, before that, when you can`}

// isStandingCondition knows "stop if anyone falls" and "if anyone falls stop".
func isStandingCondition(clause []string) bool {
	at := standing.find(clause)
	if at < 0 || occasion.starts(clause[at:]) > 0 {
		return false
	}
	return at > 0 && commands.starts(clause) > 0 && enquiries.starts(clause) == 0 || at == 0 && len(clause) > 3 && commands.in(clause[3:])
}

var (
	standing  = lexicon{list: "if, when, unless, before *ing, before you, near, around, while"}
	enquiries = lexicon{list: "check if, tell me if, ask if, turn around, go around, drive around, go near, check when, tell me when, let me know when"}
)

// statement returns the words without a closing "ok?", and whether they ask something.
func (s Sentence) statement() (words []string, isQuestion bool) {
	if last := len(s.clauses) - 1; strings.HasSuffix(strings.TrimRight(s.Text, `!"”)*`), "?") {
		if last > 0 && len(s.clause(last)) == 0 {
			last--
		}
		tag := s.clause(last)
		if last > 0 && tags.starts(tag) == len(tag) {
			return s.words[:s.clauses[last]], false
		}
		return s.words, true
	}
	return s.words, asking.starts(s.words) > 0 && len(s.clause(0)) == len(s.words) && !slices.Contains(s.words, "want")
}

// ordersFirst knows an order that runs on into a question.
func (s Sentence) ordersFirst() bool {
	first := fillers.after(s.clause(0))
	return len(first) > 0 && len(s.clause(0)) < len(s.words) && (negationForce(first) == Firm || orderForce(first) == Firm)
}

func markerForce(clause []string) Force {
	if guesses.in(clause) && !slices.Contains(clause, "allowed") || slices.Contains(clause, "was") && guesses.in(clause) {
		return NoRule
	}
	if firmMarkers.in(clause) {
		return Firm
	}
	if at := doubtfulMarkers.find(clause); at >= 0 && (at == 0 || !narrators.has(clause[0]) || clause[at] == "must" || slices.Contains(clause, "you")) {
		return Doubtful
	}
	return NoRule
}

// negationForce finds "never" or "do not" before a verb, wherever punctuation was left out.
func negationForce(clause []string) Force {
	force := NoRule
	for i, word := range clause {
		verb := clause[i+1:]
		switch {
		case word == "do" && len(verb) > 0 && verb[0] == "not":
			verb = verb[1:]
		case word != "never" && (word != "not" || len(fillers.after(clause[:i])) > 0 || i == 0 && len(verb) > 0 || i > 0 && clause[i-1] == "but"):
			continue
		}
		before := fillers.after(clause[:i])
		switch {
		case len(verb) == 0:
			if word == "never" && len(before) == 0 { // "Never, ever go there."
				force = max(force, Doubtful)
			}
		case isRemark(verb), word == "not" && i == 0:
		case len(before) == 0 || conjunctions.has(clause[i-1]) && clause[i-1] != "just" && (clause[i-1] != "and" || !narrators.has(before[0])):
			return Firm
		case conjunctions.has(clause[i-1]), narrators.has(clause[i-1]), i > 1 && clause[i-1] == "you" && narrators.has(clause[i-2]):
		case word == "never" || !strings.HasSuffix(clause[i-1], "s") || commands.has(before[0]):
			force = Doubtful
		}
	}
	return force
}

// isRemark reports whether the verb after a negation tells of something, where an order's would be bare.
func isRemark(verb []string) bool {
	return stative.starts(verb) > 0 && standingVerbs.starts(verb) == 0 ||
		endsWith(verb[0], "ed") && !endsWith(verb[0], "eed") || endsWith(verb[0], "s") && !endsWith(verb[0], "ss", "us")
}

var standingVerbs = lexicon{list: "bother the, bother visitors, bother people, bother staff, bother me, you dare, you ever, work on, work in, agree to"}

// clauseForce looks for an order at the start of a clause and after each conjunction in it.
func clauseForce(clause []string) Force {
	force := orderForce(fillers.after(clause))
	for i := 1; i < len(clause); i++ {
		narrated := narrators.has(clause[0]) && clause[i-1] != "but" && clause[i-1] != "so" && clause[i-1] != "please"
		if conjunctions.has(clause[i-1]) && !narrated {
			force = max(force, orderForce(fillers.after(clause[i:])))
		} else if clause[i] == "always" && commands.starts(clause[i+1:]) > 0 && !narrators.has(clause[i-1]) {
			force = max(force, Doubtful)
		}
	}
	if bare := fillers.after(clause); commands.starts(bare) > 0 && restricting.in(bare) {
		force = max(force, Doubtful)
	}
	return force
}

var restricting = lexicon{list: "only, always, at least, all the time, every, instead of, rather than"}

func orderForce(words []string) Force {
	switch {
	case len(words) < 2 || passing.starts(words) > 0:
		return NoRule
	case firmOrders.starts(words) > 0:
		if isFrequency(words) && len(words) > 2 && narrators.has(words[2]) {
			return NoRule // "Every time I start it, it crashes."
		}
		return Firm
	case doubtfulOrders.starts(words) > 0, words[0] == "no" && !onlyNouns.has(words[1]) && !pastTense(words):
		return Doubtful
	}
	return NoRule
}

func isFrequency(words []string) bool { return words[1] == "time" }

func pastTense(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "was" || word == "were" || word == "found" || word == "yet" || word != "allowed" && endsWith(word, "ed") && !endsWith(word, "eed")
	})
}
