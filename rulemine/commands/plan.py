"""The theory's answer for given error rates, as `rulemine plan` prints it."""

import numpy as np

from rulemine.stats import theory


def plan_text(alpha: float, eps_x: float, eps_y: float, precision: float, recall: float, objects: int) -> str:
    plan = theory.smallest_plan(alpha, eps_x, eps_y, precision, recall)
    least = theory.least_order(alpha, eps_x, eps_y, precision)
    lines = [
        f"{'Smallest plan' if plan.meets(precision, recall) else 'The targets are out of reach. Nearest plan'}: "
        f"k = {plan.order}, N = {plan.terms} (precision {plan.precision:.3f}, recall {plan.recall:.3f})",
        f"It needs {plan.order * plan.terms} independent scorers.",
        f"One conjunction reaches precision {precision:g} from order {least}."
        if least
        else "These scorers are no better than chance, so no conjunction raises the precision.",
        "",
        "Precision / recall for order k and N conjunctions",
    ]
    counts = sorted({1, 2, 4, 8, plan.terms})
    lines.append(" k" + "".join(f"{f'N={n}':>16}" for n in counts))
    for k in range(1, max(plan.order, 4) + 2):
        row = (theory.evaluate(alpha, eps_x, eps_y, k, n) for n in counts)
        lines.append(f"{k:2}" + "".join(f"   {cell.precision:.3f} / {cell.recall:.3f}" for cell in row))

    positives = objects / (1 + alpha)
    tops = np.unique(np.ceil(objects * np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5])).astype(int))
    shares = theory.overlap_curve(tops, positives, objects - positives, eps_x, eps_y)
    lines += [
        "",
        f"Overlap of two top-n lists among {objects:,} objects",
        f"{'n':>7}{'these scorers':>16}   unrelated (mode, its probability)",
    ]
    for top, share in zip(tops.tolist(), shares, strict=True):
        mode = theory.likeliest_overlap(objects, top)
        lines.append(f"{top:7}{share * top:16.1f}   {mode} ({theory.overlap_probability(objects, top, mode):.3f})")
    return "\n".join(lines)
