"""What holds over all entities: each feature's influence, how many flips are needed, and counts."""

from fractions import Fraction
from itertools import zip_longest

from explorer.errors import counted
from explorer.export.views import texts
from explorer.export.views.entity import player_noun
from explorer.export.views.network import entity_pixels
from explorer.export.views.scores import game_note, is_picture
from explorer.export.waiting import finished, so_far
from explorer.figures.compose import Swatch
from explorer.figures.headings import headed
from explorer.figures.pixels import Paint, painted
from explorer.figures.scene import Figure
from explorer.figures.shares import Row, shares
from explorer.figures.tally import MOST_DOTS, tally
from explorer.questions.counts import Count
from explorer.questions.influence import Influences
from explorer.words import amount, elided, exact_amount, percent, subscripted
from explorer.workspace.results import Results
from explorer.workspace.selection import marked_players
from explorer.workspace.stages import question_pages

_DIRECTIONS = {"up": "↑ up", "down": "↓ down", "both": "↕ both", "none": "none"}


def influence(results: Results) -> Figure:
    found: Influences = finished(results.ask(question_pages.influences))
    answer, tips = texts.labels(results)[1], {}
    for name, share in found.influence.items():
        entities = f"{amount(found.decisions[name])} possible entities"
        tips[name] = f"Changing it alone changes the label with a chance of {percent(share)}, for {entities}."
    first = max(found.influence, key=lambda name: round(found.influence[name], 12))
    headline, most = elided(subscripted(first), 40), found.influence[first]
    gloss = f"has the most influence: a change of it alone turns the label {percent(most)} of the time"
    if not most:
        headline, gloss = "No feature has any influence", ""

    if is_picture(results):
        paints = [
            Paint(f"turning it on leads to {answer}", "yes", sign=1),
            Paint("leads away", "no", sign=-1),
            Paint("can do either", "green"),
        ]
        chosen = [{"up": 0, "down": 1, "both": 2}.get(way) for way in found.direction.values()]
        strengths = [share / (most or 1) for share in found.influence.values()]
        figure = Figure(painted, entity_pixels(results), paints, chosen, strengths, list(tips.values()))
        note = (
            f"The stronger the colour, the more often a flip of that {player_noun(results.lesson)} changes the label."
        )
    else:
        rows = [
            Row(name, (found.influence[name],), f"{name}\n{tips[name]}", _DIRECTIONS[way])
            for name, way in found.direction.items()
        ]
        figure = Figure(shares, rows, marked_players(results))
        note = f"Turning a feature on moves the label up, to {answer}, or down, or both ways."
    return headed(figure, headline, gloss, note=f"{note} {game_note(results)}")


def robustness(results: Results) -> Figure:
    (found, in_table), rows = so_far(results.ask(question_pages.robustness)), []
    for k, (count, share, n_rows) in enumerate(zip_longest(found.counts, found.shares, in_table), start=1):
        flips = counted(k, "flip")
        tip = "Not worked out" if count is None else f"{amount(count)} possible entities need {flips}"
        if in_table:
            rows.append(Row(flips, (share, (n_rows or 0) / sum(in_table)), f"{tip}\n{n_rows or 0:,} rows do"))
        else:
            rows.append(Row(flips, (share,), tip))

    swatches = [Swatch("all entities", "green")]
    if in_table:
        swatches.append(Swatch(f"the table · {counted(sum(in_table), 'row')}", "green", "hollow"))
    note = "How many flips an entity needs before its label changes."
    if results.players.groups:
        note += " A change of category counts once."
    if not found.complete:
        note += " The search passed its limit: the entities that are left need more flips."
    if found.counts:
        headline, gloss = percent(found.shares[0]), "of all entities are one flip away from the other label"
    else:
        headline, gloss = "No flips change any label" if found.complete else "Flips needed", ""
    return headed(Figure(shares, rows, ()), headline, gloss, swatches, f"{note} {game_note(results)}")


def count(results: Results) -> Figure:
    found: Count = finished(results.ask(question_pages.count))
    asked, labels, share = results.lesson.inquiry, texts.labels(results), found.label_probability
    conditions = [f"satisfy {asked.where.strip()}"] if asked.where.strip() else []
    if asked.radius is not None:
        conditions.append(f"lie within {counted(asked.radius, 'flip')} of this one")
    total = results.players.n_possible

    dots, captions = [found.models, found.entities - found.models, total - found.entities], []
    for number, label in ((dots[0], 1), (dots[1], 0)):
        chance = "" if share is None else f"\n{percent(share if label else 1 - share)} by probability"
        captions.append((exact_amount(number), f"with {labels[label]}{chance}"))
    note = "Each dot is one entity."
    if total > MOST_DOTS:
        ones = round(1000 * Fraction(found.models, found.entities or 1))
        dots = [ones, 1000 - ones, 0] if found.entities > MOST_DOTS else [*dots[:2], 0]
        note = "Each dot is a thousandth of these entities." if found.entities > MOST_DOTS else note
    if conditions:
        chance = percent(Fraction(found.probability) if found.probability < 0.5 else found.probability)  # may be tiny
        note += f" One that is drawn at random is among these with probability {chance}."
    headline = f"{exact_amount(found.entities)} possible {'entity' if found.entities == 1 else 'entities'}"
    gloss = " and ".join(conditions) if conditions else "in all"
    return headed(Figure(tally, dots, captions), headline, gloss, note=f"{note} {game_note(results)}")
