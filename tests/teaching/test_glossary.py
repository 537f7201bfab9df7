"""The glossary is sorted and searchable, and spells out its abbreviations."""

import re

from explorer.teaching import terms


def test_it_is_sorted():
    assert list(terms.glossary()) == sorted(terms.glossary(), key=str.casefold)


def test_every_abbreviation_that_it_uses_has_an_entry():
    used = set(re.findall(r"#P|\b(?:d-?)?[A-Z]{2,}\b", " ".join(terms.glossary().values())))
    assert {"#P", "OBDD", "d-DNNF", "dDBC"} <= used <= set(terms.glossary())


def test_a_search_finds_a_term_before_the_entries_that_mention_it():
    first, *others = terms.search(" obdd ")
    assert first.startswith("**OBDD.** An ordered binary decision diagram")
    assert others and all("OBDD" in entry for entry in others)
    assert terms.search("normal conjunctive") == [terms.glossary()["CNF"]]
    assert terms.search("giraffe") == []


def test_every_term_that_a_text_can_open_has_an_entry():
    assert set(terms._MENTIONS) <= set(terms.glossary())
