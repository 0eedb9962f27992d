package phrase

// The English words of rules, folded as [Parse] folds them.
var (
	// fillers may stand before an order without changing it.
	fillers = lexicon{list: `please, also, and, but, so, then, just, now, ok, okay, oh, hey, btw, well, yes, yeah, no no, again,
		actually, kindly, simply, definitely, absolutely, really, seriously, still, plus, lets, try to, try and, do try to,
		i want you to, i need you to, id like you to, i would like you to, i am asking you to, i told you to, i expect you to, i said,
		you should, you need to, you have to, you are to, we should, we need to, we have to, for now, for today, today,
		can you, could you, would you, will you, can we, could we, would you mind, do you mind, that you, best, better`}
	conjunctions = lexicon{list: "and, but, so, then, or, please, just, also"}

	// The orders start a clause.
	firmOrders = lexicon{list: `always, avoid, refrain, abstain, desist, steer clear, steer * clear, stay away, stay out, stay off, stay clear, stay under,
		stay below, stay within, stay behind, stay inside, stay at least, stay on, stay in, stay to, stay left, stay right,
		stay close, keep away, keep out, keep off, keep clear, make sure, makesure, be sure, ensure, make certain, see to it,
		remember to, remember not, remember that, be careful not, take care not, careful not, not to, hands off, stick to,
		stick with, stop *ing, quit *ing, cease *ing, no *ing, no more, no faster, no closer, no further, no higher, ask me before,
		ask before, ask first, ask me first, check with, confirm with, get my, get permission, get approval, limit, cap, restrict,
		whenever, every time, each time, any time, anytime, everytime, promise`}
	likelyOrders = lexicon{list: `keep, stay, remain, skip, omit, exclude, bypass, only, maintain, prefer, favour, favor, prioritise, prioritize,
		treat, assume, remember, be, watch out, watch for, watch your, beware, mind the, mind your, yield, give way, hold off, wait until,
		wait for my, call me *, address, refer to, speak, respect, obey, default to, nobody, no one, nothing, none of, not the, not in,
		not through, not via, not near, not past, not before, not until, not without, not while, not during, not too, not above, not over,
		not more, not a word, except, max, maximum, minimum, enough with, cut out, leave out,
		were not *ing, go easy, easy on, were skipping, were avoiding, half speed, walking pace,
		answer in, reply in, respond in, talk in, report in, use metric, use metres, use meters, use plain, use simple, use short,
		there will be no, there is to be no, any * you`}
	// passing are the orders' look-alikes that hold for the moment or are no order at all.
	passing = lexicon{list: `keep going, keep on, keep it up, keep up, keep at it, keep driving, keep moving, keep working, keep me,
		keep trying, keep getting, keep seeing, stay there, stay here, stay put, stay tuned, stay safe, skip ahead, skip to, be right,
		be there, be back in, be my, only #, only one, only two, only three, only a, only the * is, only joking, only kidding, only just,
		no kidding, no nothing, no thing, no more questions, no warning, remember when, remember how, remember what, nothing else,
		nothing to, nothing much, nothing yet, nothing happens, nothing works, nothing new, nothing special, nobody knows, no one knows,
		not to worry, not the best, not the case, not too bad, always a, always the, always good, always nice, stop everything`}
	// labels announce the rest of the sentence as a rule.
	labels = lexicon{list: `rule, new rule, one rule, one more rule, house rule, golden rule, rule #, policy, important, constraint,
		requirement, restriction, reminder, remember, keep in mind, bear in mind, kural, onemli`}

	// The markers may stand anywhere.
	firmMarkers = lexicon{list: `must not, must never, must always, must only, should never, should always, should only, shall not,
		shall never, may only, can only, only ever, not ever, not allowed, not permitted, never allowed, only allowed, not supposed to,
		not authorised, not authorized, not to be, are not to, is not to, are only to, forbidden, forbid, prohibited, banned, barred,
		off limits, off limit, offlimits, out of bounds, no go, nogo, from now on, from here on, going forward, from this point,
		from today, in future, henceforth, at all times, at all costs, under no, under any circumstances, on no account, at no time,
		at no point, in no case, no matter what, whatever you do, whatever happens, without asking, without my, without permission,
		without checking, without approval, without telling, unless i, until i say, until i tell, until further notice, until told,
		unless told, standing order, as a rule, the rule is, ground rule, staff only, not want you, never want, not want the robot,
		not want it *ing, rather you, prefer you, prefer that you, prefer if you, you may not, you will not, you can not go,
		you can not use, you can not enter, you should not, we should not, for the rest of, no entry, no access, no exceptions,
		hard no, a no no, are a no, is not happening, non negotiable, out of the question, not an option, no business, are never to, is never to,
		if you did not, can not have you, will not have you, not something i want, not somewhere, no place for,
		no * area, no * zone, keep out zone, exclusion zone, taboo, verboten, disallowed, general rule, not once, never ever`}
	likelyMarkers = lexicon{list: `must, should not, shall, may not, you can not, we can not use, we can not go, ought not, ought to,
		has to, have to, needs to stay, needs to be, need to be, need to stay, got to stay, should stay, should remain, should be kept,
		speed limit, max speed, maximum speed, top speed, s tops, s max, limit is, no more than, no faster than, no closer than,
		at most, not exceed, you may get, you may go, only when, only if, only after, only with, only during, only way, only door,
		only route, only for, is for staff, are for staff, is closed, are closed, is restricted, is reserved, is private, is unsafe,
		is dangerous, not safe, not okay to, not ok to, not acceptable, not welcome, not part of, not on the tour, unacceptable,
		needs my, need my, requires my, require my, through me, stays shut, stays closed, stays locked, stays open, stays off, stays on,
		stays in, stays where, stay shut, stay closed, stay locked, remains closed, is to stay, is to be, are to be, is mandatory,
		is required, right of way, have priority, has priority, get priority, gets priority, take priority, takes priority, come first, comes first, go first,
		by default, every time, each time, at every, at each, whenever, before every, before each, after every, after each, not for you,
		not want any, not want to see, not want to hear, not like it when, better not, you always, we always, we only, you only,
		to always, to never, in the future, next time, important that, important to, important not, essential to, essential that,
		vital that, vital to, crucial that, crucial to, critical that, is essential, is vital, is critical, i insist,
		best to, best not, better to, is not ok, is not okay, are not ok, is not fine, too fast for, too close to, too narrow for, too steep for,
		need you to stay, need you to keep, supposed to, expected to, required to, refuse to, not to go, not to use, not to enter, not to touch,
		appreciate it if you, appreciate if you, best if you, better if you, grateful if you, like it if you, happier if you,
		are not going, are not using, are not taking, are not entering, are not visiting, stays out, stay out, are out of the, is out of the tour,
		off the route, off the tour, off the table, 
		needs a human, needs a person, top priority, first priority, main priority, so none, so do not,
		should ever, is a must, is compulsory, i require, i want every, i want all, i want no, i need every,
		a restricted, is confidential, are confidential, are private, are restricted, are reserved, is sensitive, is secret, not for *s,
		not for the, off the menu`}
	// guesses use a marker for something other than an order.
	guesses = lexicon{list: `i must, i have to, not have to, not need to, not always, must have *ed, must have been, must have left, must have gone,
		must be a, must be the, must be some, must be flat, must be stuck, must be broken, must be wrong, must be tired, must be joking, that must, must be nice, were not getting, were not seeing, were not moving, were not making, must be *ing, always had, always *ed, was never allowed, were never allowed, not going to believe, not going to like, should not be *ing, always used to,
		there must, shall we, shall i, i should, i may, should not have, should not matter, should not take, should not be a,
		should not be hard, should not be too, should not be long, may not have, may not work, may not know, can not see,
		can not be serious, 403 forbidden, no longer, not * anymore, not * * anymore, not * any more, not off limits, not forbidden,
		was not allowed, were not allowed, was forbidden, was off limits, was banned`}

	// These follow "do not" and "never" in a remark, where an order has a bare verb of action.
	remarksAfterNot = lexicon{list: `know, mind, worry, think so, think that, think it, think i, think we, think you, care, understand, get it,
		get why, get what, get how, get me wrong, see why, see how, see it, see any, remember, recall, suppose, seem, matter, panic, sweat,
		really, even know, quite, mention it, be sorry, be silly, have to, need to, you think, you see, you know, we, they, i`}
	remarksAfterNever = lexicon{list: "mind, know, before"}
	// stative verbs after a subject tell how things are.
	stative = lexicon{list: "think, see, believe, like, need, want, have, feel, agree, mean, work, match, exist, look, say, usually, fit, add up"}
	pasts   = lexicon{list: `been, seen, heard, thought, knew, saw, said, had, got, was, were, did, went, came, made, told, took, gave, found,
		meant, done, gone, felt, ran, left, sent`}
	copulas   = lexicon{list: "is, was, were, has, had, seems, looks"}
	narrators = lexicon{list: `i, ive, id, ill, they, it, he, she, who, which, that, people, why, if, when, have, has, had, was, were,
		would, could, will, is, are, am, almost, than, these, those, still, probably, usually, weve, youve, can, my`}
	supposing = lexicon{list: "if, when, why, because, how, since"}

	conditions = lexicon{list: `if, when, before, after *ing, while, unless, until, once, during, in case, near, around, on the, in the,
		as long as, should the, should a, should anyone, should someone, should you, where, wherever, anywhere, outside, indoors, outdoors`}
	// occasions start a condition that is met once.
	occasions = lexicon{list: `when you are done, when you are ready, when you get there, when done, when ready, when you finish,
		once you are, once done, once that, if so, if not, if possible, if you can, if you want, if you like, before that, when you can,
		in the meantime, while you are at it`}
	// standing words make a command hold more than once, and general ones may.
	standing = lexicon{list: `if, when, unless, before *ing, before you, only, always, all the time, the whole time, anyone, anybody,
		in everything, throughout, daily, alone, it be, them be, untouched, behind you, as they are, as it is, at least, m s`}
	general = lexicon{list: `near, around, while, during, every, each, any, everyone, in all, for all, instead of, rather than, plenty of,
		priority, slowly, quietly, gently, carefully, politely, briefly, gap, distance, clearance, berth, as is, under #, below #, within #`}
	// errands start a command that is done once.
	errands = lexicon{list: `go to, go on, go back, continue, carry on, move to, move on, drive to, head to, head for, proceed to, walk to,
		return to, come, take the group, take them, take us, bring, visit, start, tell the, tell them, tell everyone, talk about, give me`}
	places    = lexicon{list: "in, at, on, with, for, through"}
	enquiries = lexicon{list: `check if, check whether, tell me if, ask if, see if, turn around, go around, drive around, look around, go near,
		check when, tell me when, let me know, show, list, explain, describe, tell me, find, add a, create a, write a, make a, summarise, summarize, read, print`}
	// nonVerbs are the words other than an imperative that commonly start a clause.
	nonVerbs = lexicon{list: `the, a, an, this, that, these, those, there, here, my, your, our, his, her, their, we, you, no, not, some, all,
		every, each, any, one, two, three, in, at, on, for, with, by, from, to, of, as, about, after, before, if, when, while, unless, until,
		once, during, near, around, because, since, though, although, maybe, perhaps, sorry, thanks, thank, hi, hello, good, great, nice,
		what, why, how, where, should, must, may, might, do, does, never, always, only, nothing, nobody, everyone, everything, something,
		someone, last, yesterday, tomorrow, too, very, love, hope, guess, wonder, like, got, …`}

	asking = lexicon{list: `what, why, how, where is, where are, where did, who, which, is it, is the, is there, is that, are you, are we,
		are there, do you know, do you think, do we, do i, did, does, should i, should we, can i, have you, when is, when do, when did,
		when will, was it, was the, i wonder, explain why, explain how, tell me why`}
	requests = lexicon{list: "can you, could you, would you, will you, please, can we, could we, do you mind"}
	tags     = lexicon{list: "ok, okay, alright, all right, right, understood, got it, please, yeah, clear, will you, tamam mi, olur mu"}
	hearsay  = lexicon{list: `sign says, sign said, sign reads, it says, it said, log says, error says, message says, docs say, you said,
		manual says, guide says, email says, readme says, notice says, label says, website says, docs said,
		he said, she said, they said, he says, she says, you told, you wrote, visitor told me, visitor said, someone said, someone told me, people say, i heard that`}
	// sources open a sentence that is all someone else's.
	sources = lexicon{list: "according to the, according to this, according to a, rumour has it"}
	// needing and consent, in that order, make something wait for a person.
	needing = lexicon{list: "need, needs, require, requires, takes, subject to"}
	consent = lexicon{list: "permission, approval, consent, sign off, signoff, authorisation, authorization, say so, go ahead"}
	// states end an order to leave something as it is, and bounds end a figure that is a limit.
	states = lexicon{list: "closed, shut, locked, open, on, off, out, unlocked, running, alone"}
	bounds = lexicon{list: "minimum, maximum, tops, at least, at most, no more, no less, no later, no faster, no closer"}
	// afterNo are the words that follow "no" without its forbidding them.
	afterNo = lexicon{list: `problem, problems, worries, worry, idea, clue, thanks, thank, rush, hurry, need, way, luck, change, changes, big,
		good, not, i, it, that, we, you, the, this, he, she, they, one, wait, sorry, wonder, doubt, matter, errors, error, response, output,
		reply, answer, offence, pressure, issue, issues, go, take, use, do, lets, just, please, sign, data, signal, objection, objections,
		longer, such, difference, comment, preference, news, time`}
)
