"""From a spec's `[[scorers]]` blocks to the pool: every list is a variation, and the pool is their product."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import product
from math import prod
from typing import Any

import numpy as np

from rulemine.data.view import View
from rulemine.errors import RulemineError, listing, suggest
from rulemine.limits import MAX_SCORERS
from rulemine.scorers.family import Family, Option
from rulemine.scorers.scorer import Scorer
from rulemine.spec.model import ScorerSpec

Block = Mapping[str, Any]
Subset = tuple[str, tuple[int, ...] | None]  # how it is named, and the features' positions

Lookup = Callable[[str], type[Family]]  # a family by its name

REVIEWS = "reviews"  # the part of the score that verdicts on like rows add
SHARED_KEYS = ("features", "opposite", "rule_only", "weight", "name")

_FLAG = Option(False)
_NAME = Option("")
_WEIGHT = Option(1.0, limits=(1e-6, 1e6))  # further apart, the lighter block would be lost in rounding


def expand(
    blocks: Sequence[ScorerSpec], default: Sequence[Block], kind: str, view: View, seed: int, family_named: Lookup
) -> list[Scorer]:
    """The unfitted scorers, in the spec's order. A repeated scorer is kept once.

    Args:
        blocks: The spec's `[[scorers]]`.
        default: The blocks that `family = "default"` stands for.
        kind: Of the data.
        view: The data, whose columns some families range over.
        seed: For random subsets of the features.
        family_named: Finds a family by its name.

    >>> from rulemine.kinds.registry import family_named
    >>> block = ScorerSpec(family="random", draw=[1, 2], weight=3)
    >>> [(s.name, s.weight) for s in expand([block], [], "scores", three_studies()[0].view, 0, family_named)]
    [('random', 1.5), ('random(draw=2)', 1.5)]
    """
    pool: dict[str, Scorer] = {}
    for place, block in _placed(blocks, default):
        try:
            family = family_named(block["family"])
            for scorer in _weighted(list(_expand_block(family, block, kind, view, seed)), family, block):
                if (
                    scorer.name in pool
                    and pool[scorer.name].family.settings != scorer.family.settings
                    and family.declared
                ):
                    raise RulemineError(f"Another block is also called '{scorer.name}'. Give each its own `name`.")
                if scorer.name not in pool or pool[scorer.name].rule_only:
                    pool[scorer.name] = scorer
            _check_size(len(pool))
        except RulemineError as error:
            raise RulemineError(f"{place}: {error}") from None
    return _with_copies_as_one(list(pool.values()))


def resolved_blocks(blocks: Sequence[ScorerSpec], default: Sequence[Block], family_named: Lookup) -> list[ScorerSpec]:
    """The blocks with the default pool and every option spelled out."""
    resolved = []
    for _, block in _placed(blocks, default):
        options = {key: option.default for key, option in family_named(block["family"]).options.items()}
        resolved.append(ScorerSpec.model_validate({**options, "features": "all", "opposite": False, **block}))
    return resolved


def _placed(blocks: Sequence[ScorerSpec], default: Sequence[Block]) -> Iterator[tuple[str, Block]]:
    """Each block with its place in the spec, for messages."""
    for position, block in enumerate(blocks or [ScorerSpec(family="default")], 1):
        options = block.options
        place = f"scorers[{position}]" + (f" ('{options['name']}')" if "name" in options else "")
        if block.family != "default":
            yield place, {"family": block.family, **options}
        elif others := options.keys() - {"weight"}:
            raise RulemineError(f"{place}: family 'default' takes only 'weight', but has {listing(sorted(others))}.")
        elif options:
            weight = _single("weight", _WEIGHT, options)
            yield from ((place, {**member, "weight": weight * member.get("weight", 1)}) for member in default)
        else:
            yield from ((place, member) for member in default)


def _weighted(scorers: list[Scorer], family: type[Family], block: Block) -> list[Scorer]:
    """A block's variations share its weight. Points that a family works out itself each count in full."""
    ours = {key: value for key, value in block.items() if key not in family.options}
    weight, name = _single("weight", _WEIGHT, ours), _single("name", _NAME, ours)
    if REVIEWS in (name, block.get("name")):
        raise RulemineError(f"The name '{REVIEWS}' is kept for the points that verdicts add; choose another.")
    share = weight if family.gives_points else weight / sum(not scorer.opposite for scorer in scorers)
    return [
        replace(
            scorer,
            part=name or scorer.family.part,
            group=scorer.family.settings.get("copy_of") or name or scorer.family.part,
            block_weight=weight,
            weight=share,
        )
        for scorer in scorers
    ]


def _with_copies_as_one(pool: list[Scorer]) -> list[Scorer]:
    """Columns that behave as copies of each other count once together."""
    copies = {(s.group, s.family.part) for s in pool if s.family.settings.get("copy_of")}
    sizes = Counter(group for group, _ in copies)
    return [replace(scorer, weight=scorer.weight / max(sizes[scorer.group], 1)) for scorer in pool]


def _single(key: str, option: Option, block: Block) -> Any:
    if isinstance(block.get(key), list):
        raise RulemineError(f"'{key}' takes one value for the whole block, not a list.")
    return _checked(key, option, block.get(key, option.default))[0]


def _check_size(scorers: int) -> None:
    if scorers > MAX_SCORERS:
        raise RulemineError(
            f"The pool would hold at least {scorers:,} scorers; the limit is {MAX_SCORERS:,}. "
            "Shorten the lists of variations or lower `count` in `features`."
        )


def _expand_block(family: type[Family], block: Block, kind: str, view: View, seed: int) -> Iterator[Scorer]:
    if kind not in family.kinds:
        raise RulemineError(f"The family '{family.name}' is for kind {' or '.join(family.kinds)}, not {kind}.")
    options = family.options_of(block)
    known = list(dict.fromkeys(["family", *options, *SHARED_KEYS]))
    for key in block:
        if key not in known:
            raise RulemineError(
                f"'{family.name}' has no option '{key}'; it has {listing(known[1:])}.{suggest(key, known)}"
            )
    values = {key: _checked(key, option, block.get(key, option.default)) for key, option in options.items()}
    signs = (False, True) if any(_checked("opposite", _FLAG, block.get("opposite", False))) else (False,)
    rule_only = "rule_only" not in family.options and any(_checked("rule_only", _FLAG, block.get("rule_only", False)))
    subsets = [s for entry in _as_list("features", block.get("features", "all")) for s in _subsets(entry, view, seed)]
    _check_size(prod(map(len, values.values())) * len(subsets) * len(signs))
    for (label, features), *choice in product(subsets, *values.values()):
        seen = view if features is None else view.shared(type(view).select, features)
        if found := family(dict(zip(values, choice, strict=True))).for_data(seen):
            for settings, opposite in product(found, signs):
                yield Scorer(
                    _name(family, settings, label, opposite),
                    family(settings),
                    features,
                    opposite,
                    rule_only=rule_only,
                    gaps_rank_last=view.gaps_rank_last or bool(settings.get("top_list")),
                )
        else:
            raise RulemineError(f"These options of '{family.name}' match nothing in the data.")


def _as_list(key: str, given: Any) -> list[Any]:
    if given == []:
        raise RulemineError(f"'{key}' is an empty list; give at least one value.")
    return given if isinstance(given, list) else [given]


def _checked(key: str, option: Option, given: Any) -> list[Any]:
    wanted = type(option.default)
    values = [float(value) if wanted is float and type(value) is int else value for value in _as_list(key, given)]
    for value in values:
        if option.default is None:
            fits, allowed = isinstance(value, str | int | float), "a text or a number"
        elif option.choices:
            fits = type(value) is wanted and value in option.choices
            allowed = f"one of {', '.join(repr(choice) for choice in option.choices if choice != '')}"
        else:
            fits = type(value) is wanted and (not option.limits or option.limits[0] <= value <= option.limits[1])
            allowed = {bool: "true or false", int: "a whole number", float: "a number"}.get(wanted, "text")
            allowed += " from {:,} to {:,}".format(*option.limits) if option.limits else ""
        if not fits:
            raise RulemineError(f"'{key}' must be {allowed}, not {value!r}.")
    return values


def _subsets(entry: Any, view: View, seed: int) -> list[Subset]:
    if entry == "all":
        return [("", None)]
    if isinstance(entry, dict) and set(entry) == {"columns"}:
        patterns = [str(pattern) for pattern in _as_list("features.columns", entry["columns"])]
        return [("+".join(patterns), _named(patterns, view))]
    if isinstance(entry, dict) and "random" in entry and set(entry) <= {"random", "count"}:
        if isinstance(entry["random"], list) or isinstance(entry.get("count"), list):
            raise RulemineError(
                "'features.random' and 'features.count' take one number each; list several tables instead."
            )
        [share] = _checked("features.random", Option(0.5, limits=(0.001, 1)), entry["random"])
        [count] = _checked("features.count", Option(1, limits=(1, MAX_SCORERS)), entry.get("count", 1))
        return [(f"random {share:g} #{draw}", _random(view, share, [seed, draw])) for draw in range(1, count + 1)]
    raise RulemineError(
        f"'features' takes \"all\", {{ columns = [...] }} or {{ random = 0.5, count = 2 }}, not {entry!r}."
    )


def _named(patterns: list[str], view: View) -> tuple[int, ...]:
    chosen: set[int] = set()
    for pattern in patterns:
        matches = {i for i, name in enumerate(view.names) if name == pattern or fnmatchcase(name, pattern)}
        if not matches:
            raise RulemineError(f"'{pattern}' in 'features' matches no column in use.{suggest(pattern, view.names)}")
        chosen |= matches
    features = tuple(sorted(chosen))
    if lacking := view.lacking(features):
        raise RulemineError(f"The features {listing(patterns)} need {lacking}.")
    return features


def _random(view: View, share: float, seed: list[int]) -> tuple[int, ...]:
    """A share of the features; of samples, that share of each condition and at least two."""
    rng = np.random.default_rng(seed)
    strata, least = view.strata()
    groups = [rng.permutation(np.flatnonzero(strata == stratum)) for stratum in np.unique(strata)]
    return tuple(sorted(int(i) for group in groups for i in group[: max(least, round(share * len(group)))]))


def _name(family: type[Family], settings: Mapping[str, Any], features: str, opposite: bool) -> str:
    """A name depends on the scorer's own settings alone, so it stays the same whatever else the pool holds."""
    if label := family(settings).label:
        return f"opposite of {label}" if opposite else label
    shown = {
        k: settings[k] for k, option in family.options.items() if option.always_named or settings[k] != option.default
    }
    shown |= {key: value for key, value in (("features", features), ("opposite", opposite)) if value}
    parts = [f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in shown.items()]
    return f"{family.name}({', '.join(parts)})" if parts else family.name
