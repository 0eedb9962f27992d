package phrase

import (
	"slices"
	"strings"
)

// Turkish puts its verb last and its negation inside the verb, so it is read by endings.
var (
	turkishMarkers = lexicon{list: `asla, sakin ha, yasak, yasaktir, her zaman, daima, bundan sonra, bundan boyle, su andan itibaren,
		mutlaka, hicbir zaman, hicbir sekilde, uzak dur, uzak durun, her seferinde, her defasinda, izin yok, iznin yok, kacin, kacinin,
		sormadan, izinsiz, dikkat et, emin ol, sadece, yalnizca, zorundasin, en fazla, en az, hep, kesinlikle,
		her durakta, her gun, her defa`}
	turkishStems = lexicon{list: `gir, git, gec, kullan, yap, ac, kapat, dokun, yaklas, cik, in, bin, as, sil, degistir, konus, dur, birak,
		unut, ver, al, sur, don, gonder, calistir, hizlan, cek, soyle, et, ol, bas, gotur, ugra, ayril, paylas, tasi, yaklastir, oyna, bak, cagir, dondur, yaz, koy, bekle, basla`}
	turkishAsides = lexicon{list: "merak etme, dert etme, takma, uzulme, kusura bakma, sorma, zahmet etme, sorun etme"}
	turkishModals = lexicon{list: "yok, gerekiyor, gerek, gerekir, lazim, sart, istemiyorum"}
	turkishAsking = lexicon{list: "mi, mu, misin, musun, miyim, miyiz, neden, niye, nasil"}
)

func (s Sentence) turkishForce() Force {
	if turkishAsking.in(s.words) && !tags.in(s.words) {
		return NoRule
	}
	isTurkish := strings.ContainsFunc(s.Text, func(r rune) bool { return r >= 'Ç' && strings.ContainsRune("çğışİŞÇĞ", r) })
	for n := range s.clauses {
		clause := s.clause(n)
		if len(clause) == 0 || turkishAsides.in(clause) {
			continue
		}
		if clause[len(clause)-1] == "lutfen" && len(clause) > 1 {
			clause = clause[:len(clause)-1]
		}
		last := clause[len(clause)-1]
		if turkishMarkers.in(clause) && !isTurkishReport(last) || forbids(last, isTurkish) ||
			endsWith(last, "ilmez", "ilmaz", "ulmaz", "ulmez", "inmez", "lanmaz") && len(clause) > 1 || // "one does not"
			isTurkish && endsWith(last, "malisin", "melisin", "mali", "meli", "malidir", "melidir") {
			return Firm
		}
		if len(clause) > 1 && turkishModals.has(last) && endsWith(clause[len(clause)-2], "mak", "mek", "man", "men", "mani", "meni") {
			return Firm
		}
		if isTurkish && slices.ContainsFunc(clause[:len(clause)-1], isTurkishCondition) && !isTurkishReport(last) {
			return Likely
		}
		if at := slices.Index(clause, "ve"); at > 0 && forbids(clause[at-1], isTurkish) {
			return Firm
		}
	}
	return NoRule
}

// forbids knows the negative imperative. English words end in "me" too, so it needs a known verb
// or a Turkish letter in the sentence.
func forbids(word string, isTurkish bool) bool {
	for _, ending := range [...]string{"", "yin", "yiniz", "sin", "sinler", "yalim", "yelim", "lisin", "li", "yacaksin", "yeceksin"} {
		negated, found := strings.CutSuffix(word, ending)
		if !found || !endsWith(negated, "ma", "me") {
			continue
		}
		stem := negated[:len(negated)-2]
		if endsWith(stem, "ma", "me") { // girmemeli
			stem = stem[:len(stem)-2]
		}
		if turkishStems.has(stem) || isTurkish && len(stem) > 2 && !turkishNouns.has(word) {
			return true
		}
	}
	return false
}

var turkishNouns = lexicon{list: "sinema, firma, tema, sema, malzeme, kelime, deneme, aciklama, uygulama, calisma, time, name, home, same, frame, come"}

// isTurkishCondition knows the endings for "before", "when", "while", "if" and "near".
func isTurkishCondition(word string) bool {
	return endsWith(word, "madan", "meden", "inca", "ince", "unca", "unce", "rken", "rsa", "rse", "rsan", "rsen", "ginda", "ginde", "gunda", "gunde", "aninda", "kininda")
}

// isTurkishReport knows the past and present tenses, in which a marker tells and does not order.
func isTurkishReport(verb string) bool {
	return endsWith(verb, "dim", "dum", "tim", "tum", "di", "du", "ti", "tu", "dik", "duk", "yor", "yorum", "mis", "mus", "mem", "mam") ||
		verb == "degil" || verb == "var"
}
