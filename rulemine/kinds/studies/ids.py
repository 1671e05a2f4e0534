"""One spelling for the ids that different tools write differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rulemine.io.names import fold

# Ensembl's and RefSeq's versions, and the decimals of a code that was held as a number. Other ids keep their endings:
# AC012345.1 and AC012345.2 are two genes.
_VERSION = re.compile(r"(?i)(ENS[A-Z]+\d{6,}|(?<![a-z])[NXY][MRP]_\d{5,})\.\d+|^(\d+)\.0+$")
_PUNCTUATION = re.compile(r"[-_./\u2010-\u2015\u2212]")  # R writes HLA-A as HLA.A, and Seurat a_b as a-b
_BEFORE_DIGIT = re.compile(r"^(x|0+)(?=\d)")  # R puts an X before a digit, and a spreadsheet drops zeros
_SEPARATORS = "|_:. -"  # between the parts of ENSG01|TP53, gene:TP53, 7157_at, AT1G01010.1 or TP53 (7157)
_MOST = 0.5  # of a file's ids: what makes a form the file's own, and a match more than a coincidence


def common_spelling(files: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Each file's ids, spelled alike where they mean one object. If that joins nothing more, they stay as typed.

    >>> common_spelling({"a": ["ENSG000001.4", "HLA.A"], "b": ["ENSG000001", "HLA-A"]})["a"]
    ['ENSG000001', 'HLA-A']
    """
    plain: dict[str, list[str]] = {}
    known: set[str] = set()
    for name in sorted(files, key=lambda name: np.median([len(own) for own in files[name]] or [0])):
        plain[name] = _best_form(files[name], known)
        known.update(map(_key, plain[name]))
    usual = _usual_spellings(list(plain.values()))
    spelled = {name: [usual[own] for own in plain[name]] for name in files}
    joins_more = len(set(usual.values())) < len(set().union(*files.values()))
    return spelled if joins_more else {name: list(ids) for name, ids in files.items()}


def possible_keys(ids: Sequence[str]) -> set[str]:
    """Everything by which these ids could be matched to another file's."""
    return {_key(own) for form in _forms(ids) for own in form}


def _key(spelled: str) -> str:
    return _BEFORE_DIGIT.sub("", _PUNCTUATION.sub(".", fold(spelled)))


def _forms(ids: Sequence[str]) -> Iterator[list[str]]:
    """The whole ids without versions; then, where most have several parts, each part that still tells them apart."""
    whole = [_VERSION.sub(r"\1\2", own.strip("'\"")) or own for own in ids]
    yield whole
    for mark in _SEPARATORS:
        if sum(mark in own for own in whole) <= _MOST * len(whole):
            continue
        split = [own.split(mark) for own in whole]
        for part in (slice(1), slice(1, 2), slice(1, None), slice(-1)):
            form = [mark.join(parts[part]).strip("() ") or own for own, parts in zip(whole, split, strict=True)]
            if len(set(form)) > _MOST**2 * len(set(whole)):  # a gene may have a few transcripts
                yield form


def _best_form(ids: Sequence[str], known: set[str]) -> list[str]:
    """The whole ids, unless only a part of them matches most of the `known` keys of the plainer files."""
    forms = list(_forms(ids))
    shares = [len(own & known) / max(min(len(own), len(known)), 1) for own in (set(map(_key, f)) for f in forms)]
    return forms[int(np.argmax(shares))] if shares[0] < _MOST <= max(shares) else forms[0]


def _usual_spellings(files: Sequence[Sequence[str]]) -> dict[str, str]:
    """For each id, the commonest one with its key. Ids that one file tells apart, as a fly's Dl and dl, stay apart."""
    alike: dict[str, Counter[str]] = defaultdict(Counter)
    ambiguous: set[str] = set()
    for ids in files:
        keys = {own: _key(own) for own in ids}
        ambiguous.update(key for key, count in Counter(keys.values()).items() if count > 1)
        for own, key in keys.items():
            alike[key][own] += 1
    usual: dict[str, str] = {}
    for key, counts in alike.items():
        commonest = max(sorted(counts), key=counts.__getitem__)
        usual |= {own: own if key in ambiguous else commonest for own in counts}
    return usual
