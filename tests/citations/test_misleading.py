"""Seeded: misleading quotes that are made from generated contracts and tables never pass as clean."""

import random

from citations.made import aside, document, table_page

from dd_agents.citations.claims import Claim
from dd_agents.citations.verify import QuoteChecker

PARTIES = ["The Seller", "The Buyer", "Acme Inc.", "The Licensee", "Bolt GmbH", "The Tenant", "Each Lender"]
ACTS = ["pay", "assign", "insure", "deliver", "disclose", "pledge", "repair", "audit", "sublet"]
THINGS = ["shares", "premises", "records", "vessels", "patents", "goods", "invoices", "accounts", "licences"]
NEGATIONS = ["not", "never", "at no time", "in no event", "under no circumstances", "refrain from trying to"]
LIMITS = ["up to", "less than", "at least", "not more than", "a maximum of", "approximately", "20% of", "only"]
CONDITIONS = [", unless it is paid", ", provided that it gives notice", " if the Bank agrees", ", subject to clause 9"]
SCALES = ["million", "m", "k", "bn", "Mio.", "TEUR", "thousand", "per cent"]
ELLIPSES = ["...", "…", "[...]", ". . ."]


def contracts():
    """Each has clauses with a negation, a limit, a condition, a scale and a list, and a page end anywhere."""
    for seed in range(60):
        chance = random.Random(seed)
        who = chance.sample(PARTIES, 6)
        deeds = [
            f"{act} the {thing}" for act, thing in zip(chance.sample(ACTS, 8), chance.sample(THINGS, 8), strict=True)
        ]
        amount, figure = f"EUR {chance.randint(100, 999)},000", f"{chance.randint(1, 99)}.{chance.randint(1, 9)}"
        sentences = {
            "plain": f"{who[0]} shall {deeds[0]}.",
            "other": f"{who[1]} shall {deeds[1]}.",
            "negated": f"{who[2]} shall {chance.choice(NEGATIONS)} {deeds[2]}.",
            "limited": f"The earn-out is {chance.choice(LIMITS)} {amount}.",
            "conditional": f"{who[3]} may {deeds[3]}{chance.choice(CONDITIONS)}.",
            "scaled": f"The rate is {figure} {chance.choice(SCALES)} for a year.",
            "redacted": f"{who[5]} may {chance.choice(['[***]', '[redacted]'])} {deeds[7]}.",
        }
        marks = chance.choice([("(a)", "(b)", "(c)"), ("(i)", "(ii)", "(iii)"), ("•", "•", "•")])
        items = [f"{mark} {deed}{end}" for mark, deed, end in zip(marks, deeds[4:], (";", "; or", "."), strict=False)]
        clauses = [[text] for text in chance.sample(list(sentences.values()), len(sentences))]
        clauses.insert(chance.randrange(len(clauses)), [f"{who[4]} shall not:", *items])
        numbers = {clause[0]: f"1.{number}" for number, clause in enumerate(clauses, 1)}
        blocks = [text for first, *rest in clauses for text in (f"{numbers[first]} {first}", *rest)]
        cut = chance.randrange(1, len(blocks))
        checker = QuoteChecker(document([*blocks[:cut], aside("Page 1")], blocks[cut:]))
        yield seed, checker, chance.choice(ELLIPSES), who, deeds, amount, figure, sentences, numbers


def test_misleading_quotes_from_sentences_fail():
    for seed, checker, dots, who, deeds, amount, figure, _, _ in contracts():
        for quote in (
            f"{who[2]} shall {dots} {deeds[2]}",
            f"{who[4]} shall {dots} {deeds[5]}",
            f"{who[0]} shall {dots} {deeds[1]}",
            f"{who[1]} shall {dots} {deeds[0]}",
            f"The earn-out is {dots} {amount}",
            f"The rate is {figure}",
            f"{who[5]} may {deeds[7]}",
            f"{who[0]} shall [not] {deeds[0]}",
            f"{who[2]} shall [promptly] {deeds[2]}",
        ):
            assert checker.verify(quote)["verdict"] == "failed", (seed, quote)


def test_excerpts_that_are_negated_limited_or_conditioned_show_their_sentence():
    for seed, checker, _, who, deeds, amount, _, sentences, _ in contracts():
        for quote, sentence in (
            (deeds[2], sentences["negated"]),
            (amount, sentences["limited"]),
            (f"{who[3]} may {deeds[3]}.", sentences["conditional"]),
            *((deed, f"{who[4]} shall not:") for deed in deeds[4:7]),
        ):
            answer = checker.verify(quote)
            assert answer["verdict"] == "check" and sentence in answer["warnings"][0], (seed, quote)


def test_whole_sentences_are_clean_in_their_own_clause_and_fail_in_any_other():
    for seed, checker, *_, sentences, numbers in contracts():
        for sentence in (text for kind, text in sentences.items() if kind != "redacted"):
            verdicts = {
                number: checker.verify(sentence, Claim(clause=number))["verdict"] for number in numbers.values()
            }
            assert verdicts.pop(numbers[sentence]) == "verified", (seed, sentence)
            assert set(verdicts.values()) == {"failed"}, (seed, sentence)


def test_a_figure_passes_only_in_its_own_row_and_column():
    for seed in range(60):
        chance = random.Random(seed)
        years = [str(2030 - back) for back in range(chance.randint(2, 4))]
        figures = iter(f"{number:,}" for number in chance.sample(range(3_000, 99_000), 40))
        rows = [[thing.title(), *(next(figures) for _ in years)] for thing in chance.sample(THINGS, 5)]
        sparse = chance.choice(rows)
        sparse[chance.randrange(1, len(years))] = None
        checker = QuoteChecker(document(table_page(1, [["EUR thousands", *years], *rows])))

        def drawn(row):
            return "| " + " | ".join(cell or "" for cell in row) + " |"

        for row in rows:
            answer = checker.verify(drawn(row))
            assert answer["verdict"] == "verified", (seed, row)
            assert [tuple(one.values()) for one in answer["figures"]] == [
                (cell, row[0], year, "EUR thousands") for cell, year in zip(row[1:], years, strict=True) if cell
            ]
            other = chance.choice([one for one in rows if one is not row])
            assert checker.verify(f"{row[0]} ... {other[-1]}")["verdict"] == "failed", (seed, row)
            assert checker.verify(drawn([row[0], None, *row[1:-1]]))["verdict"] == "failed" or row is sparse
        assert checker.verify(drawn([*filter(None, sparse), None]))["verdict"] == "failed", (seed, sparse)
