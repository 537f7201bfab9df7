"""A one-hot group is the features that name one column, so a slip in that name would split the group."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from explorer.model.features import Feature, one_hot_groups


def notes_on_columns(features: Sequence[Feature]) -> Iterator[str]:
    """On each feature that is alone in its column, and would fit the group of a column that is spelt almost alike.

    It may be meant, and saved files must keep opening, so the file is read as it stands.
    """
    members: dict[str, list[int]] = {}
    for i, feature in enumerate(features):
        if feature.column is not None:
            members.setdefault(feature.column, []).append(i)
    lone = {column: i for column, (i, *fellows) in members.items() if not fellows}
    doubtful = {column: i for column, i in lone.items() if not _is_named_after_column(features[i])}
    if not doubtful:
        return

    from explorer.tables.cells import name_key  # most models need none of this, and open sooner without it

    by_key: dict[str, list[str]] = {}
    for column in members:
        by_key.setdefault(name_key(column), []).append(column)
    for column, i in doubtful.items():
        beside = [feature.column for feature in features[max(i - 1, 0) : i + 2] if feature.column]
        mistyped = [c for c in beside if len(members[c]) > 1 and _is_slip(name_key(column), name_key(c))]
        for other in [*by_key[name_key(column)], *mistyped]:
            others = [features[k] for k in members[other]]
            if other != column and _would_join(features[i], others) and not _may_stand_alone(features[i], others):
                yield (
                    f"feature {i + 1} ({features[i].name!r}) has the column {column!r}, but feature "
                    f"{members[other][0] + 1} has {other!r}, so they are not one group unless you spell them alike"
                )
                break


def _is_named_after_column(feature: Feature) -> bool:
    rest = feature.name.removeprefix(feature.column or "")
    return rest != feature.name and not re.match(r"\w", rest)


def _may_stand_alone(feature: Feature, others: list[Feature]) -> bool:
    """The program itself saves lone categories: a 'yes' among empty cells, and a last one with `or_none`.

    Users may have renamed them. Only one that is named as the others are, as in 'region = north', is their fellow.
    """
    is_plausible = feature.or_none or feature.equals == "yes"
    return is_plausible and _prefix(feature) not in {_prefix(other) for other in others} - {None}


def _prefix(feature: Feature) -> str | None:
    """What its name has before its category, if it ends in that."""
    return (
        feature.name.removesuffix(feature.equals) if feature.equals and feature.name.endswith(feature.equals) else None
    )


def _is_slip(a: str, b: str) -> bool:
    """Columns that are numbered, such as answer1 and answer2, are not."""
    alike = difflib.SequenceMatcher(None, a, b).ratio() >= 0.85
    return alike and re.findall(r"\d+", a) == re.findall(r"\d+", b)


def _would_join(feature: Feature, others: list[Feature]) -> bool:
    if any(other.category == feature.category for other in others):
        return False
    groups = one_hot_groups([replace(feature, column=others[0].column), *others])
    return any(0 in group.members for group in groups)
