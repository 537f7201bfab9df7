"""Why this entity has its scores and its label: its values told one at a time, and its reasons."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from explorer.errors import counted
from explorer.export.views import texts
from explorer.export.views.entity import player_noun
from explorer.export.views.network import entity_pixels
from explorer.export.views.scores import game_note, is_picture
from explorer.export.waiting import finished, so_far
from explorer.figures.headings import headed, panels
from explorer.figures.map.orders import Orders
from explorer.figures.pixels import Paint, heat_map, painted
from explorer.figures.reasons import ROLES, Family, reasons_table
from explorer.figures.scene import Figure
from explorer.figures.scores import Score, scores_of
from explorer.figures.telling import Telling, chance_curve, chance_text, telling
from explorer.questions.diagram import player_order
from explorer.questions.every_reason import EveryReason
from explorer.questions.facts import Facts, cells_of
from explorer.teaching.wording import OF_THE_LABEL
from explorer.words import amount
from explorer.workspace.between import SmallLesson
from explorer.workspace.results import Results
from explorer.workspace.selection import marked_players
from explorer.workspace.stages import mapping, question_pages
from explorer.workspace.stages.question_pages import Why

# Show me why.


def told_players(results: Results) -> list[str]:
    """In the order in which they were told."""
    names = set(results.players.names)
    return [name for name in dict.fromkeys(results.lesson.inquiry.kept) if name in names]


def telling_order(results: Results) -> list[str]:
    """Those that were told, and then the others."""
    return list(dict.fromkeys([*told_players(results), *results.players.names]))


def stride(results: Results) -> int:
    """How many values are told at once. Of a picture, that is as many as a row has."""
    grid = results.lesson.model.grid  # which a model over regions lacks
    return grid[1] if grid and is_picture(results) else 1


def keep(results: Results) -> Figure:
    return _show_me_why(results, len(told_players(results)), results.lesson.inquiry.orders)


def orders(results: Results) -> Figure:
    """The same at its end, with every value told and every order tried."""
    return _show_me_why(results, len(results.players), len(finished(results.ask(question_pages.orders)).steps))


def one_order(results: Results) -> Figure:
    """Its left half, to stand beside a score's sum."""
    return _show_me_why(results, len(told_players(results)), None)


def _show_me_why(results: Results, told: int, tried: int | None) -> Figure:
    players, fractions, answer = results.players, results.lesson.layout.fractions, texts.labels(results)[1]
    place, n = {name: k for k, name in enumerate(players.names)}, len(players)
    order = [place[name] for name in telling_order(results)]
    stops = sorted({*range(0, n, stride(results)), told, n})
    walk, scoring = results.ask(question_pages.chances.of(tuple(order), tuple(stops))), results.ask(mapping.shap_scores)
    others = results.ask(question_pages.orders) if tried else None
    known = [(stop, chance) for stop, chance in zip(stops, finished(walk), strict=True) if stop <= told]
    scores = scores_of(finished(scoring).explanation, players)
    found: Orders | None = finished(others) if others and not others.error else None
    steps = found.steps[:tried] if found else np.empty((0, n))

    chance = chance_text(known[-1][1], fractions)
    values = (
        "nothing"
        if not told
        else "every value"
        if told == n
        else counted(told, player_noun(results.lesson) if is_picture(results) else "value")
    )
    gloss = f"is the chance of {answer}, with {values} known"
    note = _about_orders(len(steps), found, n)
    if others and others.error:
        note = f"A score is the mean step over all orders, but {others.error}."
    note = f"{note} {game_note(results)}" if tried is not None else game_note(results)
    if results.lesson.game.model_output == "score":
        note += f" {OF_THE_LABEL}"

    if is_picture(results):
        return headed(_told_pixels(results, order[:told], known, scores, steps), chance, gloss, note=note)
    rows, chances = tuple(scores[k] for k in order), tuple(chance for _, chance in known)
    shown = Telling(rows, chances, answer, marked_players(results), fractions)
    if tried is None:
        return headed(Figure(telling, shown, None, 0), chance, gloss, note=note)
    every = found.steps if found else steps
    return headed(Figure(telling, shown, every[:, order], len(steps)), chance, gloss, note=note)


def _about_orders(tried: int, found: Orders | None, n: int) -> str:
    every = f"{math.factorial(n):,}" if n <= 12 else f"{n}!"
    if not found:
        return (
            f"A value's step depends on what was told before it. Its Shap score is its mean step in all {every} orders."
        )
    if found.complete and tried == len(found.steps):
        return f"These are all {every} orders, so each mean step is exactly the Shap score."
    return f"These are {tried:,} of the {every} orders. With more of them, each mean step settles on the Shap score."


def _told_pixels(
    results: Results, told: Sequence[int], known: list[tuple[int, float]], scores: Sequence[Score], steps: np.ndarray
) -> Figure:
    pixels, is_told = entity_pixels(results), set(told)
    paints = [Paint("known to be 1", "yes"), Paint("known to be 0", "no", 0.2)]
    if pixels.regions:
        paints = [Paint("known", "yes", 0.6), Paint("switched off", "no", 0.2)]
    chosen = [1 - bit if i in is_told else None for i, bit in enumerate(pixels.entity)]
    parts = [
        ("What is known", Figure(painted, pixels, paints, chosen, (), ())),
        (
            f"Chance of {texts.labels(results)[1]}",
            Figure(chance_curve, known, len(scores), player_noun(results.lesson)),
        ),
    ]
    if len(steps):
        means = [row._replace(score=mean) for row, mean in zip(scores, steps.mean(axis=0).tolist(), strict=True)]
        parts.append((f"Mean step in {counted(len(steps), 'order')}", Figure(heat_map, pixels, means)))
    else:
        parts.append(("Shap: the mean step in all orders", Figure(heat_map, pixels, scores)))
    return panels(parts)


# Reasons.


def reasons(results: Results) -> Figure:
    why: Why = so_far(results.ask(question_pages.why))
    answer, other = (texts.labels(results)[label] for label in (results.label, 1 - results.label))
    sufficient, contrastive = _families(why, answer, other)
    roles, note = _roles(why), "Reasons are logical answers, which need no distribution."
    if why.every is None:
        note = "Looking for every reason…"
    elif why.every.n_sufficient is None:
        note = "The search for every reason passed its limit, so there may be shorter ones."
    note = f"{note} {game_note(results, distribution=False)}".strip()

    if not why.found.flips:
        headline, gloss = "No reason is needed", f"since every possible entity gets {answer}"
    else:
        kept, changed = len(sufficient.sets[0]), len(player_order(why.players, why.found.flips))
        noun = player_noun(results.lesson) if is_picture(results) else "value"
        headline = f"{counted(kept, noun)} {'is' if kept == 1 else 'are'} enough"
        gloss = f"for {answer}, and {counted(changed, 'flip')} would give {other}"
    if is_picture(results):
        return headed(_reasons_on_pixels(results, sufficient, contrastive, roles), headline, gloss, note=note)
    rows, families = _facts(results, why.players.names), [sufficient, contrastive] if why.found.flips else []
    marked = marked_players(results)
    return headed(Figure(reasons_table, rows, roles, families, marked), headline, gloss, note=note)


def _facts(results: Results, names: Sequence[str]) -> dict[str, str]:
    """What is true of the entity in each player. Between two rows, that is said of the whole model's features."""
    lesson, table = results.lesson, results.lesson.whole.table
    game, entity = lesson.pair.game if isinstance(lesson, SmallLesson) else lesson.game, lesson.whole_bits
    row = lesson.whole.row
    cells = cells_of(table.raw, row) if table and np.array_equal(table.bits[row : row + 1], [entity]) else {}
    facts = Facts(lesson.whole.model, game)
    return {name: facts.of(name, entity, cells) for name in names}


def _families(why: Why, answer: str, other: str) -> tuple[Family, Family]:
    """The first contrastive explanation is that of the fewest flips."""

    def named(features: Sequence[int]) -> tuple[str, ...]:
        return tuple(why.players.names[k] for k in sorted(player_order(why.players, features)))

    every, fewest = why.every, named(why.found.flips or ())
    enough = tuple(map(tuple, every.all_sufficient)) if every else (named(why.found.sufficient),)
    turning = tuple(dict.fromkeys([fewest, *map(tuple, every.all_contrastive if every else ())]))
    turning = turning[: question_pages.LISTED]
    return (
        Family(
            "Keep these, and the label stays",
            "sufficient reason",
            every.n_sufficient if every else None,
            enough,
            f"Every possible entity with these values gets {answer}, and none can be dropped:",
        ),
        Family(
            "Change these, and it can turn",
            "contrastive explanation",
            every.n_contrastive if every else None,
            turning,
            f"Changing all of these can give {other}, and changing only some can't:",
        ),
    )


def _roles(why: Why) -> dict[str, str]:
    """By player: one of `ROLES`."""
    every: EveryReason | None = why.every
    used = set(why.used)
    roles = dict.fromkeys(why.players.names, "irrelevant" if every and every.n_sufficient is not None else "")
    for name, members in zip(why.players.names, why.players.members, strict=True):
        if used.isdisjoint(members):
            roles[name] = "ignored"
    if every:
        roles |= dict.fromkeys(every.relevant, "relevant") | dict.fromkeys(every.necessary, "necessary")
    return roles


def _reasons_on_pixels(results: Results, sufficient: Family, contrastive: Family, roles: dict[str, str]) -> Figure:
    """One reason of each kind. The lesson says which."""
    pixels, parts = entity_pixels(results), []

    def by_bit(members: Collection[str]) -> list[int | None]:
        return [1 - bit if name in members else None for name, bit in zip(pixels.names, pixels.entity, strict=True)]

    stay = [Paint("stays 1", "yes", sign=1), Paint("stays 0", "no", 0.6, -1)]
    turn = [Paint("turns to 0", "no", sign=-1), Paint("turns to 1", "yes", sign=1)]
    if pixels.regions:
        stay = [Paint("stays as it is", "yes", 0.6, 1), Paint("stays as the reference", "no", 0.6, -1)]
        turn = [Paint("turns to the reference", "no", 0.6, -1), Paint("turns back", "yes", 0.6, 1)]
    for family, paints in ((sufficient, stay), (contrastive, turn)):
        place = results.lesson.inquiry.reason % len(family.sets)
        title = f"{family.title}\n{family.noun} {place + 1}{f' of {amount(family.total)}' if family.total else ''}"
        parts.append((title, Figure(painted, pixels, paints, by_bit(set(family.sets[place])), (), ())))
    paints = [Paint("in every reason", "green", sign=1), Paint("in some", "green", 0.3)]
    chosen = [{"necessary": 0, "relevant": 1}.get(roles[name]) for name in pixels.names]
    tips = [f"It {ROLES[roles[name]]}." for name in pixels.names]
    parts.append(
        (
            f"Which {player_noun(results.lesson)}s matter here\nover all the reasons",
            Figure(painted, pixels, paints, chosen, (), tips),
        )
    )
    return panels(parts)
