"""The entity's values, where they come from, and the model's answer."""

import math
from collections.abc import Sequence

import numpy as np

from explorer import words
from explorer.errors import counted
from explorer.export.views.network import entity_pixels
from explorer.figures import switches
from explorer.figures.scene import Figure
from explorer.figures.switches import Value
from explorer.model.features import Group
from explorer.teaching import wording
from explorer.workspace import answers, selection
from explorer.workspace.between import SmallLesson
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.row_listing import raw_text
from explorer.workspace.stages import state

NO_CATEGORY = "none of these"


def shown_groups(lesson: Lesson) -> tuple[Group, ...]:
    return () if lesson.layout.split_groups else tuple(lesson.model.groups)


def values(lesson: Lesson, groups: Sequence[Group] | None = None) -> tuple[Value, ...]:
    """One for each feature, or for each one-hot group at its first member. The groups are the shown ones by default."""
    names, focus = lesson.model.feature_names, set(lesson.game.focus)
    are_symbols = all(map(_is_symbol, names))
    plain = ("0", "1") if are_symbols else ("no", "yes")
    group_of = {i: group for group in (shown_groups(lesson) if groups is None else groups) for i in group.members}
    found = []
    for i, bit in enumerate(lesson.entity):
        held = bool(focus) and i not in focus
        options = _sides(lesson, i) if isinstance(lesson, SmallLesson) else plain
        if i not in group_of:
            found.append(Value(names[i], options, options[bit], bool(bit), held, _source(lesson, i)))
        elif i == (group := group_of[i]).members[0]:
            categories = choices(lesson, group)
            is_plain = categories == tuple(names[k] for k in group.members)
            found.append(Value(group.column, categories, _category(lesson, group), None, held, needs_name=not is_plain))
    return tuple(found)


def _sides(lesson: SmallLesson, switch: int) -> tuple[str, str]:
    """What a switch chooses between. A single number speaks for itself."""
    switches = lesson.pair.switches
    i, *others = switches.members[switch]
    if others or lesson.source.model.takes_bits:
        return "reference", "entity"
    return words.number(switches.off[i].item(), digits=4), words.number(switches.on[i].item(), digits=4)


def _is_symbol(name: str) -> bool:
    return len(name) == 1 or words.subscripted(name) != name


def choices(lesson: Lesson, group: Group) -> tuple[str, ...]:
    """What a group's menu offers: each member, and then none if that is allowed."""
    return (*(_option(lesson, i) for i in group.members), *[NO_CATEGORY] * group.or_none)


def _option(lesson: Lesson, i: int) -> str:
    """Without the column's name, which stands beside it: 'red', or '≤ 3', '> 3, ≤ 5' and '> 5'.

    Where the table's column has whole numbers only, a bin that holds just one of them is that number.
    """
    feature, table = lesson.model.features[i], lesson.table
    if not feature.is_numeric:
        return feature.name.removeprefix(f"{feature.column} = ")
    low, between, high = feature.name.partition(f" < {feature.column} ≤ ")
    if not between or feature.above is None or feature.at_most is None:
        return feature.name.removeprefix(f"{feature.column} ")
    last = math.floor(feature.at_most)
    if last - 1 <= feature.above < last and table and feature.column in table.whole_columns:
        return str(last)
    return f"> {low}, ≤ {high}"


def _category(lesson: Lesson, group: Group) -> str:
    ones = [_option(lesson, i) for i in group.members if lesson.entity[i]]
    if len(ones) > 1:
        return "several!"
    return ones[0] if ones else NO_CATEGORY if group.or_none else "none!"


def _source(lesson: Lesson, i: int) -> str:
    """The table's value behind a bit, while the bit is the table's."""
    table, feature = lesson.table, lesson.model.features[i]
    if feature.above is None or not feature.column or not table or feature.column not in table.raw:
        return ""
    return raw_text(table.raw[feature.column][lesson.row]) if table.bits[lesson.row, i] == lesson.entity[i] else ""


def marked_names(results: Results, groups: Sequence[Group] | None = None) -> frozenset[str]:
    """Of the selected features, and of their groups."""
    features, names = selection.marked(results), results.lesson.model.feature_names
    groups = shown_groups(results.lesson) if groups is None else groups
    return features | {group.column for group in groups if any(names[i] in features for i in group.members)}


def strip(results: Results) -> Figure:
    if results.lesson.grid:
        return Figure(switches.thumbnail, entity_pixels(results), *answer(results))
    return Figure(switches.strip, values(results.lesson), marked_names(results), *answer(results))


def listing(results: Results) -> Figure:
    return Figure(switches.listing, values(results.lesson), marked_names(results))


def origin(results: Results) -> str:
    """What the table says of the entity."""
    lesson = results.lesson.whole
    table = lesson.table
    if table is None:
        return ""
    if changes := int((table.bits[lesson.row] != lesson.bits).sum()):
        return f"Row {lesson.row + 1:,} with {counted(changes, 'feature')} changed"
    facts = [f"Row {lesson.row + 1:,} {_whose(table.name)}"]
    if (count := int(table.counts[lesson.row])) > 1:
        facts.append(f"{count:,} data rows are like this")
    if (true_class := results.ask(answers.true_class.given({state.lesson: lesson})).value) is not None:
        source = f"table's {table.classes_from}" if table.classes_from else "true class"
        facts.append(f"{source}: {wording.answer_name(lesson.model, true_class)}")
    return " · ".join(facts)


def player_noun(lesson: Lesson) -> str:
    """What the players of a picture are called."""
    return "region" if isinstance(lesson, SmallLesson) and lesson.pair.game.has_own_players else "pixel"


def whose_circuit(lesson: Lesson) -> str:
    """Empty where it is the whole model's."""
    if not isinstance(lesson, SmallLesson):
        return ""
    pair, n, size = lesson.pair, lesson.model.n_features, lesson.pair.game.regions
    players = counted(n, "pixel" if lesson.grid and not pair.game.named_groups else "player")
    if size:
        players = f"{counted(n, 'region')} of {size}×{size}"
    text = f"This is the circuit between this {'picture' if lesson.grid else 'entity'} and {pair.reference.name}"
    if pair.reference.instead:
        text = f"{pair.reference.instead}, so t{text[1:]}"
    if pair.game.reference is None:
        return f"{text}, over {players}. The scores are against all its rows."
    if lesson.game.distribution.kind == "probabilities":
        return f"{text}. The scores draw each switch by its own probability."
    if np.array_equal(pair.switches.on, pair.switches.off):
        advice = "Draw, or open a table" if lesson.grid and not lesson.source.table else "Change either one"
        return f"{text}, which are the same. {advice}."
    if lesson.keeps_features:
        return f"{text} only. A feature is 1 for the entity's number and 0 for the reference's."
    return f"{text} only, over {players}."


def answer(results: Results) -> tuple[str, bool | None]:
    """The model's answer by its name, and whether that is the class that is explained. None while it is hidden."""
    model, explained = results.lesson.model, results.lesson.game.class_index
    if (predicted := results.ask(answers.predicted_class).value) is None:
        return "label ?", None
    is_one = predicted == explained
    if not model.classes and model.n_classes == 2:
        return f"label {int(is_one)}", is_one
    is_plain = is_one or (model.n_classes, explained) == (2, 1)
    return model.class_name(predicted) + ("" if is_plain else f", not {model.class_name(explained)}"), is_one


def _whose(table_name: str) -> str:
    """A model's table that has no name of its own is called "entities"."""
    return "of the model's own entities" if table_name == "entities" else f"of {table_name}"
