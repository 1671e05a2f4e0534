"""What the templates see: a result as sentences, tables and figures."""

from collections.abc import Sequence
from typing import TypedDict

from rulemine.report import advice, cells, claims, lengths, tables, trust
from rulemine.report.figures import canvas
from rulemine.report.kinds.lookup import words_for
from rulemine.report.lines import lines
from rulemine.report.method import method
from rulemine.report.objects import object_table
from rulemine.report.pieces import Block, Figure, Table
from rulemine.report.review import review_part
from rulemine.report.scorers import agreement, share_of
from rulemine.report.why import reasons
from rulemine.report.wording import capital, clipped, counted, number, percent
from rulemine.report.words import Words
from rulemine.results.record import Record

_TOP, _FEWER = 10, 5  # rows on page 1; without and with a reason below each
_LONGEST_CELL = 200  # characters in a small table


class Claims(TypedDict):
    verdict: str
    tone: str
    headline: str
    highlights: list[str]
    next_step: str
    compared: str
    trust: list[trust.Measure]
    unchecked: list[str]
    figures: str
    chance: str
    shortfall: list[str]
    advice: list[str]
    warnings: list[str]
    further_warnings: list[str]
    limits: list[str]


class ShownBlock(TypedDict, total=False):
    """A paragraph, a table with its title, or figures."""

    text: str
    table: cells.TextTable
    title: str
    totals: int
    figures: list[Figure]


def view(result: Record) -> dict[str, object]:
    words, spec = words_for(result), result.spec
    order = tables.listed_first(words)
    top = result.ranking.iloc[order[: len(words.picture.top)]]
    explained = words.explains_rows and bool(words.rule)
    shown = _FEWER if explained else _TOP
    with canvas.styled():
        parts = words.parts()
        if result.details.review:
            parts = [review_part(words, result.details.review), *parts]
        return {
            "title": spec.title or f"What stands out among {words.count(result.summary.objects)}",
            "author": spec.report.author,
            "notes": spec.report.notes,
            "one": words.one,
            "many": words.many,
            "summary": result.summary.model_dump(mode="json"),
            "details": result.details.model_dump(mode="json"),
            "claims": _claims(words),
            "lines": lines(words),
            "lengths": lengths.lengths(words),
            "top": tables.top_table(words, top.head(shown)),
            "top_reasons": [str(why) for why in reasons(words, order[:shown])] if explained else [],
            "objects": object_table(words),
            "figures": words.figures(tables.names(words, top))._asdict(),
            "about_data": _blocks(words.about_data()),
            "own_parts": [(part.id, part.heading, _blocks(part.blocks)) for part in parts],
            "method": method(words),
            "scorers": words.blocks,
            **{own.__name__: own for own in (agreement, capital, clipped, counted, number, percent, share_of)},
        }


def _claims(words: Words) -> Claims:
    return Claims(
        verdict=claims.verdict_words(words),
        tone=claims.tone(words),
        headline=claims.headline(words),
        highlights=claims.highlights(words),
        next_step=claims.next_step(words),
        compared=words.compared(),
        trust=trust.measures(words),
        unchecked=trust.unchecked(words),
        figures=trust.figures(words) if words.rule else "",
        chance=words.chance(),
        shortfall=advice.shortfall(words),
        advice=advice.advice(words),
        warnings=advice.warnings(words),
        further_warnings=advice.further_warnings(words),
        limits=advice.limits(words),
    )


def _blocks(blocks: Sequence[Block]) -> list[ShownBlock]:
    """Neighbouring figures are kept together, so that they can stand side by side."""
    shown: list[ShownBlock] = []
    for block in blocks:
        if isinstance(block, str):
            shown.append({"text": block})
        elif isinstance(block, Table):
            table = cells.text_table(block.columns, len(block.columns[0].values), _LONGEST_CELL)
            shown.append({"table": table, "title": block.title, "totals": block.totals})
        elif block and shown and "figures" in shown[-1]:
            shown[-1]["figures"].append(block)
        elif block:
            shown.append({"figures": [block]})
    return shown
