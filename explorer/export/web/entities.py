"""The entities that a page offers: all that its switches can set or, of too many, the rows of the table."""

import math
from dataclasses import dataclass, replace
from html import escape
from itertools import product

from explorer.export.views.entity import values, whose_circuit
from explorer.figures.switches import Value
from explorer.words import subscripted
from explorer.workspace.lesson import Lesson

MOST_ENTITIES, MOST_ROWS, _ROWS_IN_DETAIL = 4096, 100, 24
_ROW, _ROWS_ONLY = "Entity", "This page offers rows only. Drawing and flipping need the program."


@dataclass(frozen=True)
class Offer:
    switches: tuple[Value, ...]
    """Rows are chosen by a single menu."""
    lessons: dict[str, Lesson]
    """By each switch's option, such as "0,3,1". The lesson's own entity is first, and the nearest follow."""
    by_rows: bool = False

    @property
    def start(self) -> str:
        return next(iter(self.lessons))

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.start]

    @property
    def is_in_table(self) -> bool:
        """Whether the Overview's table has the switches. Otherwise they stand above it, as they do above a stage."""
        return _offers_all(self.lesson)

    def first(self, count: int) -> "Offer":
        lessons = dict(list(self.lessons.items())[:count])
        if self.by_rows:
            return Offer((self.switches[0]._replace(options=self.switches[0].options[:count]),), lessons, True)
        return replace(self, lessons=lessons)

    def near(self, most: int) -> list[str]:
        """At most so many: the first rows, or all entities within some number of flips."""
        keys = list(self.lessons)
        if self.by_rows or len(keys) <= most:
            return keys[: min(most, _ROWS_IN_DETAIL) if self.by_rows else most]
        too_far = _flips(self.start, keys[most])
        return [key for key in keys[:most] if _flips(self.start, key) < too_far]


def _flips(key: str, other: str) -> int:
    return sum(a != b for a, b in zip(key.split(","), other.split(","), strict=True))


def _switches(lesson: Lesson) -> tuple[Value, ...]:
    return tuple(value for value in values(lesson, lesson.model.groups if lesson.game.groups else ()) if not value.held)


def _offers_all(lesson: Lesson) -> bool:
    if lesson.grid or not lesson.keeps_features:
        return False
    return math.prod(len(switch.options) for switch in _switches(lesson)) <= MOST_ENTITIES


def offers_rows(lesson: Lesson) -> bool:
    return not (lesson.is_between or _offers_all(lesson))


def offer_of(lesson: Lesson) -> Offer:
    if offers_rows(lesson):
        return _rows(lesson)
    switches, names = _switches(lesson), lesson.model.feature_names
    members = {group.column: group.members for group in lesson.model.groups}
    features = [members[each.name] if each.is_on is None else (names.index(each.name),) for each in switches]

    def option_of(switch: Value) -> int:
        if switch.is_on is not None:
            return int(switch.is_on)
        return switch.options.index(switch.text) if switch.text in switch.options else -1  # an impossible entity

    def lesson_at(options: tuple[int, ...]) -> Lesson:
        bits = list(lesson.entity)
        for switch, own, option in zip(switches, features, options, strict=True):
            for place, feature in enumerate(own):
                bits[feature] = int(place == option) if switch.is_on is None else option
        return replace(lesson, entity=tuple(bits))

    start = tuple(map(option_of, switches))
    if not _offers_all(lesson):  # there may be millions, so these are the ones with a single switch flipped
        others = [(*start[:k], 1 - start[k], *start[k + 1 :]) for k in range(min(len(start), MOST_ROWS))]
    else:
        others = [options for options in product(*(range(len(each.options)) for each in switches)) if options != start]
    others.sort(key=lambda options: _flips(_key(start), _key(options)))
    return Offer(switches, {_key(start): lesson} | {_key(options): lesson_at(options) for options in others})


def _key(options: tuple[int, ...]) -> str:
    return ",".join(map(str, options))


def _rows(lesson: Lesson) -> Offer:
    lessons = {"The lesson's own": lesson}
    for row, bits in enumerate(lesson.table.bits[:MOST_ROWS].tolist() if lesson.table else []):
        lessons[f"Row {row + 1}"] = replace(lesson, entity=tuple(bits), row=row)
    if (name := f"Row {lesson.row + 1}") in lessons and lessons[name].entity == lesson.entity:
        del lessons["The lesson's own"]
        lessons = {name: lesson} | lessons
    menu = Value(_ROW, tuple(lessons), "", None)
    return Offer((menu,), {str(k): each for k, each in enumerate(lessons.values())}, by_rows=True)


def control(switch: Value, number: int, placing: str = "") -> str:
    """The script sets its value. With a `placing` it lies unseen over the switch in a picture."""
    common = f'data-switch="{number}" id="switch-{number}" aria-label="{escape(switch.name)}" {placing}'
    if switch.is_on is None:
        return f"<select {common}>{''.join(f'<option>{escape(text)}</option>' for text in switch.options)}</select>"
    no, yes = map(escape, switch.options)
    return f'<button role="switch" data-no="{no}" data-yes="{yes}" {common}></button>'


def strip(offer: Offer) -> str:
    labelled = (
        f"<label>{escape(subscripted(switch.name))} {control(switch, k)}</label>"
        for k, switch in enumerate(offer.switches)
    )
    about = _ROWS_ONLY if offer.by_rows else whose_circuit(offer.lesson)
    return "".join(labelled) + (about and f'<span class="dim">{escape(about)}</span>')
