"""`Explainer`: a model in one game, with its scores and every other question, by the features' names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, check_choice, counted, located
from explorer.formats import query_text
from explorer.logic.options import Options
from explorer.model.between import between, check_apart
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.features import unnamed
from explorer.model.game import PREDICTED, Game, ModelOutput
from explorer.model.model import Model, check_model
from explorer.model.regions import NamedGroups
from explorer.model.switches import Switches
from explorer.pipeline import Pipeline
from explorer.questions import counts, near
from explorer.questions.compiled_game import CompiledGame
from explorer.questions.counterfactual import Counterfactual, counterfactuals
from explorer.questions.diagram import player_diagram, player_order
from explorer.questions.every_reason import LISTED, EveryReason, every_reason
from explorer.questions.facts import Facts, Wording, cells_of
from explorer.questions.inspection import Inspection, inspection
from explorer.questions.reasons import Reason, holding_probability, reasons
from explorer.questions.scoring import Scoring
from explorer.shap.every_class import ClassExplanations
from explorer.shap.explanation import Explanation
from explorer.shap.given import Given, own_columns
from explorer.shap.methods import METHODS, SAMPLING, effort_for
from explorer.shap.sampling import Effort
from explorer.tables.arguments import choose_distribution, entity_table, in_column_order, older_keywords, picture_layout
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results

if TYPE_CHECKING:
    from explorer.export.inline import NotebookFigure


class Explainer:
    """Compile a model once, then ask it about any number of entities.

    Every method takes its `entities` in any of these forms: an array of rows or of pictures, a DataFrame with the
    features or the raw columns, a table's path, `model.entities`, or one entity as a row, a picture or a dict.
    Wherever a feature is named, a raw column's name stands for its features.

    The distribution is uniform unless one of `background`, `marginals` and `probabilities` is given. Against a
    background, a network of any size or on real numbers has exact scores where few players differ from each row.
    With one row as the background, the other questions then go to the circuit `between` the entity and that row.

    Args:
        model: From `load`, `train` or a `from_…` function. Its `predict` may stand for it.
        background: The rows that the absent players take their values from. They may also be the result of
            `shap.kmeans`, with its weights, or a `shap.maskers.Independent`.
        class_index: The class to explain, by its number or its name. The default is class 1 of two, and each
            entity's predicted class of more.
        probabilities: Each feature's probability of being 1, in order or by name. The players are independent.
        marginals: A table from which those probabilities are taken.
        weights: A weight for each row of `background` or `marginals`.
        groups: Whether each one-hot group is one player. A dict such as `{"name": ["a", "b"]}` joins any features,
            and needs a background.
        regions: Makes a picture's tiles of this many pixels a side the players. It needs a background.
        focus: The features to score while the others are held at each entity's values. Compiling then waits for
            the entities.
        model_output: "label" explains the class's label of 0 or 1. "score" explains its output w·h + b, before any
            sigmoid or softmax.
        method: "circuit", "gamma-delta", "network-black-box" and "circuit-black-box" are exact. "sampling" compiles
            nothing, and gives estimates with standard errors.
        seconds: How long to sample, for all the entities of a call together.
        samples: How many samples to take for each entity. The default is 10,000.
        seed: With a count of samples, it fixes the result.
        route: The way from the network to the SDD, as for `--route`.
        vtree: The kind of vtree, as for `--vtree`.
        order: The features' names in the vtree's order, from left to right.
    """

    def __init__(
        self,
        model: Model,
        background: Any = None,
        *,
        class_index: int | str | None = None,
        probabilities: Any = None,
        marginals: Any = None,
        weights: Any = None,
        groups: bool | Mapping[str, Sequence[str]] = True,
        regions: int | None = None,
        focus: Sequence[str] | None = None,
        model_output: ModelOutput = "label",
        method: str = "circuit",
        seconds: float | None = None,
        samples: int | None = None,
        seed: int | None = None,
        route: str = "direct",
        vtree: str | None = None,
        order: Sequence[str] | None = None,
    ) -> None:
        if getattr(model, "__func__", None) is Model.predict:
            model = getattr(model, "__self__", model)
        check_model(model, "Explainer")
        check_choice("method", method, (*METHODS, SAMPLING))
        distribution = choose_distribution(model, probabilities, marginals, background, weights).detached()
        game = Game.default(model, class_index).chosen(
            model, groups=groups, regions=regions, focus=focus, distribution=distribution, model_output=model_output
        )
        options = Options.named(model, route, vtree, order)
        self._start(model, game, options, method, effort_for(method, seconds, samples, seed))
        self.compile()

    @classmethod
    def of(
        cls, model: Model, game: Game, options: Options, method: str = "circuit", effort: Effort | None = None
    ) -> Self:
        """In a game that is chosen already, such as a lesson's. Nothing is compiled until it is needed."""
        explainer = cls.__new__(cls)
        explainer._start(model, game, options, method, effort or Effort())
        return explainer

    def _start(self, model: Model, game: Game, options: Options, method: str, effort: Effort) -> None:
        self.model, self.game, self.options, self.method, self.effort = model, game, options, method, effort
        self._compiled = CompiledGame(model, game, options)
        scored = game.distribution.model_to_score(model)
        self._scoring = Scoring(
            self._compiled if scored is model else CompiledGame(scored, game, options), method, effort
        )
        self.players = self._compiled.players
        self._by_class: dict[int, Explainer] = {}

    def compile(self) -> None:
        """Do now whatever scores need before there is an entity, and refuse what can't be scored."""
        self._scoring.compile()

    def __repr__(self) -> str:
        game = f"{counted(len(self.players), 'player')}, {self.distribution.name}, method {self.method!r}"
        if self.game.model_output == "score":
            game += ", a class's score"
        return f"<Explainer of {self.model.name[:60]!r}: {game}>"

    @property
    def pipeline(self) -> Pipeline:
        """The stages of the whole classifier, whatever the focus."""
        return self._compiled.pipeline

    def pipeline_at(self, entity: np.ndarray | None) -> Pipeline:
        """The stages over the features in focus, with the others held at the entity's values."""
        if self.game.class_index == PREDICTED:
            return self._for_class(self.game.for_entity(self.model, entity).class_index).pipeline_at(entity)
        return self._compiled.pipeline_at(entity)

    def between(self, entities: Any) -> "Explainer":
        """The explainer of the small model between one entity and the background's one row.

        Its features are the players that differ. In it the entity is all 1, and the row all 0.
        """
        bits = self._one_entity(entities)
        if bits is None:
            raise InputError("this circuit lies between an entity and the reference, so give an entity as well")
        options = self.options.for_another_model()
        return Explainer.of(*between(self.model, self.game, bits), options)

    def is_between(self, entity: Any = None) -> bool:
        """Whether questions about the entity go to the circuit `between` it and the reference, having no other."""
        if self.game.needs_reference(self.model) or self.game.reference is None:
            return self.game.has_own_players or self.game.reference is not None
        if self.game.class_index == PREDICTED:
            return self._for_class(self.game.for_entity(self.model, self._one_entity(entity)).class_index).is_between()
        return not self.game.focus and not self._compiled.compiles

    @property
    def distribution(self) -> Distribution:
        """Where the absent players' values come from. Its `name` says that in words."""
        return self._compiled.distribution

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.model, self.game)

    # Labels and scores.

    def predict(self, entities: Any) -> np.ndarray:
        """1 where an entity has the class that is explained, else 0. `model.predict` gives the classes themselves."""
        bits = entity_table(entities, self.model).bits
        if self.game.class_index == PREDICTED:
            return np.ones(len(bits), dtype=np.int64)
        return self._compiled.classifier.predict(bits).astype(np.int64)

    def __call__(self, entities: Any, index: str = "shap") -> Explanation:
        """Shap scores, or Banzhaf values with index="banzhaf"."""
        table = self._table(entities)
        return self._explain(table.bits, index).of_given(self._given(entities, table))

    def explain_classes(self, entities: Any, index: str = "shap") -> ClassExplanations:
        """The scores of every class, whichever this explainer was made for. Each class is compiled just once."""
        table, n = self._table(entities), self.model.n_classes
        if n == 2 and self.game.model_output == "label":
            one = self._for_class(1)._explain(table.bits, index)
            found = [replace(one, values=0 - one.values, base_values=1 - one.base_values, labels=1 - one.labels), one]
        else:
            found = []
            for k in range(n):
                with budget.part(k / n, (k + 1) / n):
                    found.append(self._for_class(k)._explain(table.bits, index, share=1 / n))
        given = self._given(entities, table)
        return ClassExplanations(
            replace(each, class_name=self.model.class_name(k), classes=np.full(len(table), k)).of_given(given)
            for k, each in enumerate(found)
        )

    def shap_values(self, entities: Any) -> np.ndarray:
        """Just the Shap scores, as an array for `shap.summary_plot(values, entities)` and its like.

        Those pair scores and columns by their places. So where each player is one column of a table, the array has the
        table's columns in their order, with 0 for those that don't play. Otherwise it is the explanation's `values`.
        """
        found = self(entities)
        header = getattr(entities, "columns", ())
        if isinstance(entities, np.ndarray) and found.given.raw:
            header = [feature.name for feature in unnamed(entities.shape[-1])]
        names = [(name, found.given.columns.get(name, name)) for name in found.feature_names]
        return in_column_order(found.values, names, header)

    @cached_property
    def expected_value(self) -> float | np.ndarray:
        """The base value. Where each entity's predicted class is explained, it is an array with one for each class."""
        if self.game.class_index == PREDICTED:
            return np.array([self._for_class(k).expected_value for k in range(self.model.n_classes)])
        return self._scoring.base_value()

    def _explain(self, bits: np.ndarray, index: str, share: float = 1) -> Explanation:
        if not isinstance(index, str):
            raise InputError('after the entities comes the index, "shap" or "banzhaf"; give a background by keyword')
        self._check_reach(bits)
        parts = []
        for rows, explainer in self._classes(bits):
            own, own_share = (bits[rows], share * len(rows) / len(bits)) if len(rows) < len(bits) else (bits, share)
            parts.append((rows, explainer._scoring.explain(own, index, own_share)))
        if len(parts) == 1:
            return parts[0][1]
        return replace(Explanation.joined(parts), class_name="each entity's predicted class")

    def _check_reach(self, bits: np.ndarray) -> None:
        """Classes are scored in turn, but a refusal must not wait for the turn of its class."""
        if self.game.class_index == PREDICTED and len(bits) > 1:
            for rows, explainer in self._classes(bits):
                explainer._scoring.check_reach(bits, rows)

    def interactions(self, entities: Any) -> np.ndarray:
        """A matrix per entity, in the `shap` package's convention: row i sums to player i's score."""
        bits, n = self._table(entities).bits, len(self.players)
        budget.reserve(16 * len(bits) * n * n, "the interaction values")
        self._check_reach(bits)
        result = np.empty((len(bits), n, n))
        for rows, explainer in self._classes(bits):
            result[rows] = explainer._scoring.interactions(bits[rows])
        return result

    # Questions about one decision.

    def reasons(self, entities: Any) -> list[Reason]:
        """One sufficient reason for each entity's label, and the fewest flips that change it."""
        table, result, focused = self._table(entities), {}, bool(self.game.focus)
        # The caller may change its table before a reason is put into words.
        bits, raw = table.bits.copy(), {column: cells.copy() for column, cells in table.raw.items()}
        for rows, explainer, pipeline, free in self._circuits(bits):
            answers, names = reasons(pipeline.value(player_diagram), free), pipeline.players.feature_names
            wording = Wording(self._facts, bits, raw, None if explainer.model is self.model else self.game.reference)
            for row, found, entity in zip(rows.tolist(), answers, free.tolist(), strict=True):
                values = {names[i]: entity[i] for i in found.sufficient + (found.flips or ())}
                flips = None if found.flips is None else [names[i] for i in found.flips]
                result[row] = Reason([names[i] for i in found.sufficient], flips, values, focused, wording, row)
        return [result[row] for row in range(len(bits))]

    def every_reason(self, entities: Any, limit: int = LISTED) -> list[EveryReason]:
        """Each entity's sufficient reasons and contrastive explanations, up to `limit` of each, shortest first."""
        if not isinstance(limit, Integral) or limit < 1:
            raise InputError(f"the limit must be a whole number of at least 1, not {limit!r}")
        table, names_listed = self._table(entities), 0
        bits = table.bits
        result: dict[int, EveryReason] = {}
        for rows, _, pipeline, free in self._circuits(bits):
            for row, entity in zip(rows.tolist(), free, strict=True):
                budget.tick("Finding every reason", len(result) / len(bits))
                found = every_reason(pipeline.value(player_diagram), entity, limit)
                cells = cells_of(table.raw, row)
                facts = {name: self._facts.of(name, bits[row], cells) for name in found.relevant}
                result[row] = replace(found, focused=bool(self.game.focus), facts=facts)
                names_listed += sum(8 + len(names) for names in found.all_sufficient + found.all_contrastive)
                budget.reserve(30 * names_listed, "listing so many reasons")
        return [result[row] for row in range(len(bits))]

    @older_keywords
    def counterfactuals(self, entities: Any, fixed: Sequence[str] = ()) -> list[Counterfactual]:
        """For each entity, a nearest one with the other label, in which the `fixed` features are the same."""
        bits, held = self._table(entities).bits, set(self.model.indices(fixed) if fixed else ())
        if self.game.focus:
            held |= set(range(self.model.n_features)) - set(self.game.focus)
        players = player_order(self._compiled.all_players, sorted(held))
        seconds = budget.current().seconds / max(len(bits), 1)
        result: dict[int, Counterfactual] = {}
        for rows, explainer in self._classes(bits):
            found = counterfactuals(explainer.pipeline, bits[rows], set(players), seconds)
            result.update(zip(rows.tolist(), found, strict=True))
        return [result[row] for row in range(len(bits))]

    def probability(self, entities: Any, kept: Sequence[str]) -> np.ndarray:
        """The probability that each entity's label stays when the `kept` players have its values, and no others."""
        bits = self._table(entities).bits
        result = np.empty(len(bits))
        for rows, explainer, pipeline, free in self._circuits(bits):
            diagram = pipeline.value(player_diagram)
            players = explainer._players_named(
                kept if explainer.model is self.model else self._kept_in(explainer, kept)
            )
            for row, entity in zip(rows.tolist(), free, strict=True):
                result[row] = holding_probability(diagram, entity, explainer._compiled.mixture, players)
        return result

    # Questions about the whole classifier.

    @property
    def ignored_features(self) -> list[str]:
        """The features of the players that change no possible entity's label."""
        pipeline = self.pipeline
        used = set((pipeline.value(player_diagram) if pipeline.players.groups else pipeline.sdd).used_features())
        return [name for i, name in enumerate(self.model.feature_names) if i not in used]

    @older_keywords
    def inspect(self, entities: Any = None, *, protected: str | None = None) -> Inspection:
        """Each player's direction and influence, and how many flips the entities need.

        `entities` are the rows to go through as well, which default to the model's own. Under a focus, or against a
        reference, they are the one entity that the question is about. `protected` names a player, and counts the
        decisions that turn on it alone.
        """
        focus, table = self.game.focus, None if entities is None else self._table(entities)
        is_several = table is not None and len(table) > 1
        if self.is_between(table):
            if is_several:
                raise InputError("a circuit between an entity and a reference can't go through a whole table")
            small = self.between(table)
            check_apart(small.model)
            return small.inspect(protected=protected and self._player_named(protected))
        if focus and is_several:
            raise InputError("a focus holds one entity's values, so it can't go through a whole table")
        player = None if protected is None else self._players_named([protected])
        if player and len(player) > 1:
            names = ", ".join(repr(self.players.names[k]) for k in player)
            raise InputError(f"{protected!r} is several players; name one of its features: {names}")
        bits, rows = (self._one_entity(table), None) if focus else (None, table)
        if entities is None and not focus and self.model.entities is not None:
            rows = self._table(self.model.entities)
        diagram = self.pipeline_at(bits).value(player_diagram)
        return inspection(diagram, self._compiled.mixture, self.game, bits, rows, player[0] if player else None)

    @older_keywords
    def count(self, where: str | None = None, entities: Any = None, radius: int | None = None) -> counts.Count:
        """Count the possible entities that satisfy the formula `where`, and those of them with label 1.

        With a `radius`, they must also be within so many flips of the one entity that is given as `entities`.
        """
        entity = self._one_entity(entities)
        if self.counts_between(entity, radius):
            small = self.between(entity)
            check_apart(small.model)
            return small.count(where, None if radius is None else np.ones(len(small.players), np.uint8), radius)
        focus = self.game.focus
        if radius is not None and (entity is None or radius < 0 or radius % 1 != 0):
            raise InputError("a radius is a whole number from 0 up, and needs an entity to measure from")
        if entity is not None and radius is None and not focus:
            raise InputError("an entity needs a radius to count within")
        with located("the condition"):
            condition = None if where is None else query_text.condition(where, self.model.feature_names)
        pipeline = self.pipeline_at(entity)
        gates = None if condition is None else condition.gates
        if focus and entity is not None:
            gates = None if condition is None else condition.switched(Switches.of_focus(focus, entity)).gates
            entity = entity[list(focus)]
        if entity is None or radius is None:
            found = counts.count(pipeline.value(player_diagram), self._compiled.mixture, gates, None, None)
        else:
            found = near.count(pipeline, self._compiled.mixture, gates, entity, int(radius))
        return replace(found, focused=bool(focus))

    def counts_between(self, entity: Any, radius: int | None) -> bool:
        """A radius is in the model's own features, unless the user has chosen other players or there are none."""
        return (radius is None or self.game.needs_reference(self.model)) and self.is_between(entity)

    # Pictures.

    @older_keywords
    def diagram(self, view: str = "sdd", entities: Any = None) -> "NotebookFigure":
        """A picture that a notebook shows inline: network, vtree, sdd, circuit, map or scores.

        With one entity, it marks that entity's way. The scores and a focus need one. The picture's `save(path)` writes
        SVG, PDF, PNG or TikZ.
        """
        from explorer.export import inline

        check_choice("view", view, inline.VIEWS)
        bits = None if entities is None else self._table(entities).bits
        if bits is None and (view == "scores" or self.game.focus):
            raise InputError("this picture is about one entity, so give one as well")
        if bits is not None and len(bits) != 1:
            raise InputError(f"a picture shows one entity, not {len(bits):,}")
        if view == "scores":
            found = self(bits)
            return inline.of_scores(found, self.players, None if self.game.has_own_players else self.model.grid)
        if self.is_between(bits):
            small = self.between(bits)
            return small.diagram(view, np.ones(len(small.players), np.uint8))
        if self.game.class_index == PREDICTED:
            game = self.game.for_entity(self.model, self._one_entity(bits))
            return self._for_class(game.class_index).diagram(view, bits)
        compiled = self.pipeline
        lesson = Lesson.of(self.model, None if bits is None else bits[0])
        results = Results(replace(lesson, game=self.game, options=self.options, hidden=bits is None))
        results.borrow(compiled)
        return inline.of_stage(results, view)

    # From the caller's entities and names.

    def _table(self, source: Any) -> EntityTable:
        """Entities in any form, checked against the groups."""
        table = entity_table(source, self.model)
        self._compiled.all_players.check(table.bits)
        return table

    def _given(self, source: Any, table: EntityTable) -> Given:
        return Given.of(source, table, picture_layout(source, self.model), *self._seats_and_columns)

    @cached_property
    def _seats_and_columns(self) -> tuple[NamedGroups, dict[str, str]]:
        seats = self.game.seats(self.model)
        return seats, own_columns(self.model, seats)

    def _one_entity(self, source: Any) -> np.ndarray | None:
        if source is None:
            return None
        bits = self._table(source).bits
        if len(bits) != 1:
            raise InputError(f"give one entity, not {len(bits):,}")
        return bits[0]

    def _for_class(self, k: int) -> "Explainer":
        if k == self.game.class_index:
            return self
        if k not in self._by_class:
            game = replace(self.game, class_index=k)
            self._by_class[k] = Explainer.of(self.model, game, self.options, self.method, self.effort)
        return self._by_class[k]

    def _classes(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, "Explainer"]]:
        """The rows for which the same class is explained, and its explainer."""
        if self.game.class_index != PREDICTED:
            yield np.arange(len(bits)), self
            return
        predicted, done = self.model.classifier.predict(bits), 0
        for k in np.unique(predicted).tolist() or [0]:
            rows = np.flatnonzero(predicted == k)
            budget.tick("Scoring each class", done / max(len(bits), 1))
            yield rows, self._for_class(k)
            done += len(rows)

    def _circuits(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, "Explainer", Pipeline, np.ndarray]]:
        """Rows that share a circuit: its explainer, its pipeline, and their values of its features."""
        for alike, explainer in self._classes(bits):
            if explainer.is_between():
                for row in alike:
                    small = explainer.between(bits[row])
                    yield row[None], small, small.pipeline, np.ones((1, len(small.players)), dtype=np.uint8)
            else:
                for rows, pipeline, free in explainer._compiled.pipelines(bits[alike]):
                    yield alike[rows], explainer, pipeline, free

    def _kept_in(self, small: "Explainer", kept: Sequence[str]) -> list[str]:
        """Of some players, those that differ from the reference. To keep any other changes nothing."""
        players = [self._player_named(name) for name in ([kept] if isinstance(kept, str) else kept)]
        return [name for name in players if name in small.model.feature_names]

    def _player_named(self, name: str) -> str:
        """From its own name, or its column's."""
        known = {column: player for player, column in self._seats_and_columns[1].items()}
        if name not in self.players.names and name not in known:
            raise InputError(f"no player is named {name!r}")
        return name if name in self.players.names else known[name]

    def _players_named(self, names: Sequence[str]) -> tuple[int, ...]:
        """A category's name stands for its group."""
        features, focus = self.model.indices(names), self.game.focus
        if focus:
            for feature in features:
                if feature not in focus:
                    raise InputError(f"{self.model.feature_names[feature]!r} is outside the focus, and so is held")
            features = [focus.index(feature) for feature in features]
        return player_order(self.players, features)
