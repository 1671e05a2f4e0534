"""Pictures of the reviewers' verdicts."""

from pathlib import PurePath

import numpy as np
from matplotlib.ticker import MaxNLocator

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import finish, label, legend, plot
from rulemine.report.pieces import Figure
from rulemine.report.words import Words
from rulemine.results.details import ReviewDetails

_ROUNDS = 12  # bars can be named in a figure of the usual height


def rounds(words: Words, review: ReviewDetails) -> Figure:
    shown = review.rounds[-_ROUNDS:]
    names = [label(PurePath(sheet.file).name, 20) for sheet in shown]
    axes = plot(words.many.capitalize(), "File of verdicts", left=canvas.margin(names))
    reviewed = axes.barh(range(len(shown)), [sheet.reviewed for sheet in shown], 0.6, color=canvas.GREY)
    confirmed = axes.barh(range(len(shown)), [sheet.confirmed for sheet in shown], 0.6, color=canvas.BLUE)
    axes.set_yticks(range(len(shown)), names)
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    legend(axes, [confirmed, reviewed], ["Confirmed", "Rejected"])
    caption = "A whole bar is what was reviewed. When little of the latest bars is blue, more reviewing may not pay."
    if len(shown) < len(review.rounds):
        caption += f" The last {len(shown)} files are drawn."
    return finish(axes, "Confirmed in each round", caption)


def climb(words: Words, review: ReviewDetails) -> Figure:
    axes, handles = plot("Rank (log scale)", "Confirmed up to this rank"), []
    for ranks, colour in ((review.ranks_after, canvas.BLUE), (review.ranks_before, canvas.GREY)):
        counts = np.arange(len(ranks) + 1)
        handles += axes.step([1, *ranks, words.summary.objects], [*counts, len(ranks)], where="post", color=colour)
    canvas.log_axis(axes, "x", 1, words.summary.objects)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    legend(axes, handles, ["With the verdicts", "Without"])
    caption = (
        "The earlier a line climbs, the better the confirmed ones rank. The ranking learnt from these very verdicts, "
        "so this shows what changed, and does not prove that it will find new cases."
    )
    return finish(axes, f"Where the confirmed {words.many} rank", caption)
