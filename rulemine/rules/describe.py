"""From the top of the ranking to a rule in the data's own names and units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rulemine.data.view import View, evenly
from rulemine.inference.end import Top
from rulemine.rules.levels import ladder, reaching, to_levels, totals_reaching
from rulemine.rules.plan import Planned, plan_rule
from rulemine.rules.predicate import Predicate, Terms
from rulemine.rules.search import Line, Search, Target
from rulemine.rules.simplify import expansion
from rulemine.rules.sources import Source
from rulemine.scorers.expression import Hunch
from rulemine.scorers.scorer import Scorer, score_all
from rulemine.selection.combine import Ranking
from rulemine.spec.model import RuleSpec

_BEST = 10  # objects that a reader looks for first, and that the rule has to hold
_BEST_WORTH = 0.15  # of the top's worth, for each of them: more than a line of its own costs
_MOST_WORTH = 10.0  # of another object; with more, a line would be spent on each of the first few
# The cost of an object below the top, in objects at its end: just below it, and far below.
_NEAR_COST, _FAR_COST = 0.5, 2.5
_FALSE_COST = 2.5  # of one that chance explains, where the null can say
_READABLE = 0.8  # of the top's worth. A rule that a reader can check by hand is taken if it has that much
# Rows below twice the top that the search sees one by one, and again as many that stand for all the rest. A line that
# takes in one in 10,000 of those is then seen to.
_SEARCHED_ROWS, _NEAR_LENGTHS = 30_000, 2
_LOOSEST_HUNCH, _HUNCH_ROOM = 1 / 2, 1.5  # of all rows or of the top, whichever is more, that may pass a graded hunch
_MOST_SOURCES = 300  # of a wide table. A rule has room for a dozen


@dataclass(frozen=True)
class Shape:
    """What a kind of data asks of its rules."""

    votes: bool = False  # whether each line is a vote of the sources
    least_votes: int = 1
    thrifty: bool = True  # False where one or two lines describe a class, so that predicates are not scarce
    least: Mapping[str, float] = field(default_factory=dict)  # by scorer, what every listed object has to score
    # Where objects differ in kind: from what each object is worth and the most lines, to scorers that share no object.
    patterns: Callable[[np.ndarray, int], Sequence[Scorer]] | None = None


@dataclass(frozen=True)
class Predicates:
    """Every top-n cut of the sources. Where scores have a sign, each object has a row for each side."""

    sources: Sequence[Source]
    levels: np.ndarray  # [source, row]
    sides: int
    own_side: np.ndarray  # [row]: whether it is the side on which the object's points were counted

    def of_rows(self, values: np.ndarray) -> np.ndarray:
        return np.tile(values, self.sides)


@dataclass(frozen=True)
class Description:
    terms: Terms  # as searched
    sources: Sequence[Source]  # those that the terms test
    sized: Sequence[Sequence[tuple[Source, int]]]  # for each line its sources, and how many objects pass each


def top_n_predicates(sources: Sequence[Source], view: View, ranking: Ranking, top: Top) -> Predicates:
    """Cut each source at up to 255 lengths of its top list.

    Args:
        sources: What the rule may test.
        view: The data.
        ranking: Which says on what side each object stands out.
        top: By which the most telling sources of a wide table are chosen.

    >>> run = three_studies_analysed()
    >>> run.predicates.levels.shape
    (3, 600)
    """
    sides = 2 if any(source.scorer.signed for source in sources) else 1
    levels = np.empty((len(sources), sides * view.size), np.uint8)
    for row, source in zip(levels, sources, strict=True):
        scores = score_all([source.scorer], view)[0]
        if source.scorer.signed:
            scores = np.r_[scores, -scores]
            scores[scores <= 0] = np.nan  # a test of a rise is not passed by a fall
        if isinstance(source.scorer.family, Hunch) and not source.scorer.state["flag"]:
            _drop_ordinary(scores, most=round(max(_LOOSEST_HUNCH * view.size, _HUNCH_ROOM * top.size)))
        row[:] = np.tile(to_levels(scores, ladder(scores)), len(row) // len(scores))
    own_side = np.concatenate([ranking.side == side for side in range(sides)]) | (sides == 1)
    found = Predicates(sources, levels, sides, own_side)
    return found if len(sources) <= _MOST_SOURCES else _most_telling(found, top)


def plan_for(predicates: Predicates, top: Top, objects: int, limits: RuleSpec, shape: Shape) -> Planned:
    membership = predicates.of_rows(top.membership) * predicates.own_side
    return plan_rule(predicates.levels, membership, objects, _for_each_side(limits, predicates), vote=shape.votes)


def search_rule(
    predicates: Predicates, top: Top, planned: Planned, view: View, limits: RuleSpec, shape: Shape
) -> Description | None:
    """Find the rule that describes the top; None if no line gains anything.

    Args:
        predicates: What it may test.
        top: What it should select.
        planned: Where the search starts.
        view: The data, in whose units the cuts are written.
        limits: The spec's `[rule]`.
        shape: What the kind of data asks of a rule.

    >>> [vote] = three_studies_analysed().description.terms[0]
    >>> vote.value, len(vote.tests)
    (2, 3)
    """
    sources, target = predicates.sources, _target(predicates, top, view, shape)
    search = Search(target, _for_each_side(limits, predicates), _voters(predicates, top, shape), thrifty=shape.thrifty)
    search = replace(search, least_votes=min(shape.least_votes, len(sources), limits.max_order))
    start = [line for line in planned.lines if (line.needed or search.least_votes) >= search.least_votes]
    readable = np.array([source.readable for source in sources])
    rule, places = [], predicates.of_rows(top.places - top.size * _NEAR_LENGTHS)
    if readable.any() and not readable.all():
        plain = replace(search, target=replace(target, levels=target.levels * readable[:, None]))
        rule = _run(plain, [line for line in start if readable[list(line.cuts)].all()], places)
        if not _holds_enough(plain, rule):
            rule = []
    rule = rule or _run(search, start, places)
    if top.budget:
        rule = search.filled(rule)
    return _described(rule, predicates, view, limits) if rule else None


def rule_of_patterns(
    sources: Sequence[Source], view: View, ranking: Ranking, top: Top, limits: RuleSpec, shape: Shape
) -> Description | None:
    """A line for each pattern of the top; None where there are none, or they do not describe it.

    Args:
        sources: What the rule may test otherwise. Columns and hunches are the user's choice, and stand.
        view: The data.
        ranking: Of its objects.
        top: What the rule should select.
        limits: The spec's `[rule]`.
        shape: What the kind of data asks of a rule.
    """
    if shape.patterns is None or any(source.column or source.scorer.family.declared for source in sources):
        return None
    if not (scorers := shape.patterns(top.rows / np.sqrt(top.places), min(limits.max_terms, limits.max_predicates))):
        return None
    predicates = top_n_predicates([Source(scorer) for scorer in scorers], view, ranking, top)
    search = Search(_target(predicates, top, view, shape), limits.model_copy(update={"max_order": 1}))
    unbounded = replace(search.target, room=np.inf)
    # The search shortens the last line first, so the weightiest goes there.
    rule = search.run([unbounded.tuned(Line({source: 1})) for source in reversed(range(len(scorers)))])
    if not _holds_enough(search, rule):
        return None
    rule = sorted(search.filled(rule) if top.budget else rule, key=lambda line: min(line.cuts))
    return _described(rule, predicates, view, limits)


def _drop_ordinary(scores: np.ndarray, most: int) -> None:
    """Leave the highest scores and their ties. The rule calls a row "large" in the user's words, which has to be so."""
    known = np.sort(scores[~np.isnan(scores)])
    if len(known) > most > 0:
        scores[scores < known[-most]] = np.nan


def _run(search: Search, start: Sequence[Line], beyond: np.ndarray) -> list[Line]:
    """In long data the lines are sought among the rows near the top and a sample of the others, and tuned on all.

    `beyond` is how many places each row lies beyond those that are near in any case.
    """
    target, far = search.target, np.flatnonzero(beyond > _SEARCHED_ROWS)
    if len(far) <= 2 * _SEARCHED_ROWS:
        return search.run(start)
    near, sample = np.flatnonzero(beyond <= _SEARCHED_ROWS), far[evenly(len(far), _SEARCHED_ROWS)]
    fewer = replace(
        target,
        levels=target.levels.take(np.r_[near, sample], axis=1),
        worth=np.r_[target.worth[near], target.worth[sample] * len(far) / len(sample)],
        essential=np.searchsorted(near, target.essential),
    )
    return search.polished(replace(search, target=fewer).run(start))


def _holds_enough(search: Search, rule: list[Line]) -> bool:
    """Whether a rule that is easier to read is good enough to be taken."""
    return bool(search.value(rule) >= np.maximum(search.target.worth, 0).sum() - (1 - _READABLE) * search.target.total)


def _for_each_side(limits: RuleSpec, predicates: Predicates) -> RuleSpec:
    """Each line is written once for a rise and once for a fall."""
    halved = {key: max(1, getattr(limits, key) // predicates.sides) for key in ("max_terms", "max_predicates")}
    return limits.model_copy(update=halved)


def _target(predicates: Predicates, top: Top, view: View, shape: Shape) -> Target:
    """With the root, the best quarter of the top is worth as much as the rest of it."""
    standing = np.sqrt(top.size / top.places)
    cost = _FAR_COST - (_FAR_COST - _NEAR_COST) * standing
    if (top.membership % 1).any():
        cost = np.maximum(cost, _FALSE_COST * (1 - top.membership))
    worth = np.where(top.rows, np.minimum(standing, _MOST_WORTH), -cost)
    for source in predicates.sources:
        if source.column is None and source.scorer.name in shape.least:
            worth[source.values(view) < shape.least[source.scorer.name]] = -_MOST_WORTH
    total = float(worth[worth > 0].sum())
    best = (top.places <= _BEST) & (worth > 0)
    worth[best] = np.maximum(worth[best], _BEST_WORTH * total)
    worth = predicates.of_rows(worth)
    worth[~predicates.own_side & (worth > 0)] = 0
    essential = np.flatnonzero(predicates.of_rows(best) & predicates.own_side)
    return Target(predicates.levels, worth, essential, total, top.room or np.inf)


def _separation(predicates: Predicates, top: Top) -> np.ndarray:
    """For each source, the most that a cut's share of the top exceeds its share of all rows."""
    wanted = np.flatnonzero(predicates.of_rows(top.rows) & predicates.own_side)
    inside = totals_reaching(predicates.levels, wanted, np.zeros(len(predicates.own_side)))[1]
    return (inside / max(len(wanted), 1) - reaching(predicates.levels) / len(predicates.own_side)).max(1)


def _voters(predicates: Predicates, top: Top, shape: Shape) -> list[int]:
    """Best first. A group of copies has one vote, unless there is no other group."""
    if not shape.votes:
        return []
    order, first = np.argsort(-_separation(predicates, top), kind="stable").tolist(), dict[str, int]()
    for source in order:
        first.setdefault(predicates.sources[source].scorer.group, source)
    return list(first.values()) if len(first) > 1 else order


def _most_telling(predicates: Predicates, top: Top) -> Predicates:
    kept = np.sort(np.argsort(-_separation(predicates, top), kind="stable")[:_MOST_SOURCES])
    return replace(predicates, sources=[predicates.sources[i] for i in kept], levels=predicates.levels[kept])


def _described(rule: list[Line], predicates: Predicates, view: View, limits: RuleSpec) -> Description:
    sources, terms, votes = predicates.sources, [], 0
    spelled = sum(len(line.cuts) if line.needed == len(line.cuts) else line.length for line in rule)
    has_room = predicates.sides * spelled <= limits.max_predicates  # to write a vote that needs all as a conjunction
    for line in rule:
        passing = {source: predicates.levels[source] >= level for source, level in line.cuts.items()}
        signed = any(sources[source].scorer.signed for source in line.cuts)
        for side in range(2 if signed else 1):
            tests = [sources[s].predicate(view, inside, side) for s, inside in passing.items()]
            if line.needed is None or (line.needed == len(tests) and (has_room or len(tests) == 1)):
                terms.append(tests)
            else:
                votes += 1
                terms.append([Predicate(f"votes:{votes}", ">=", line.needed, tests=tuple(tests))])
    sized = [[(sources[s], int((predicates.levels[s] >= at).sum())) for s, at in line.cuts.items()] for line in rule]
    tested = dict.fromkeys(source for line in rule for source in line.cuts)
    return Description(_with_unions_spelled_out(terms, limits), [sources[i] for i in tested], sized)


def _with_unions_spelled_out(terms: list[list[Predicate]], limits: RuleSpec) -> list[list[Predicate]]:
    """A rule whose votes all need just one test is a plain union, and is written so if the limits allow."""
    if any(term[0].tests and term[0].value > 1 for term in terms):
        return terms
    plain = [own for term in terms for own in (expansion(term[0]) if term[0].tests else [term])]
    return plain if len(plain) <= limits.max_terms and sum(map(len, plain)) <= limits.max_predicates else terms
