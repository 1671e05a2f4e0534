"""Expressions evaluated by DuckDB, in a database that holds one table and can reach nothing else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from threading import Timer
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from rulemine import limits
from rulemine.data.expression import Expression
from rulemine.data.fields import Field, field_of, read_field
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.spec.data import DataSpec

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SEALED: dict[str, str | bool | int | float | list[str]] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,  # so that ties and sums come out alike in every run
    "lock_configuration": True,
}
_CASTS = {
    "number": "{}",
    "text": "CAST({} AS VARCHAR)",
    "boolean": "{} = 1",
    "date": "CAST(epoch_ms(1000 * CAST({} AS BIGINT)) AS DATE)",
    "timestamp": "epoch_ms(1000 * CAST({} AS BIGINT))",
    "time": "CAST(CAST({} AS VARCHAR) AS TIME)",
}
_ROW = "row of rulemine"
_LARGEST_WHOLE = 2**31  # the product of two such numbers still fits the type of whole numbers


class Values(NamedTuple):
    """What an expression gives."""

    cells: np.ndarray  # numbers with NaN for a gap, or else text with "" for one
    flag: bool  # whether they are true or false, as 1 and 0


@dataclass(frozen=True)
class Database:
    connection: "DuckDBPyConnection"
    rows: int

    def evaluate(self, expression: Expression) -> Values:
        """A value for each row, in the table's order."""
        stop = Timer(_seconds(self.rows), self.connection.interrupt)
        stop.start()
        try:
            with _faults_explained(self.rows):
                return self._values(expression.sql)
        finally:
            stop.cancel()

    def _values(self, sql: str) -> Values:
        kind = str(self.connection.sql(f"SELECT {sql} FROM data").types[0])
        numeric = kind == "BOOLEAN" or kind.startswith(("DECIMAL", "DOUBLE", "FLOAT")) or kind.endswith(("INT", "GER"))
        value = f"CAST(({sql}) AS DOUBLE)" if numeric else f"coalesce(CAST(({sql}) AS VARCHAR), '')"
        found = self.connection.execute(f'SELECT "{_ROW}" AS place, {value} AS value FROM data').fetchnumpy()
        cells = np.empty(self.rows, float if numeric else object)
        cells[found["place"]] = np.ma.filled(found["value"], np.nan)
        return Values(np.where(np.isfinite(cells), cells, np.nan) if numeric else cells, kind == "BOOLEAN")


@contextmanager
def database(fields: Sequence[Field], table: pd.DataFrame) -> Iterator[Database]:
    """`table` has a column for each field, as `read_field` gives it."""
    raw = {f"c{i}": table[field.name].array for i, field in enumerate(fields)}
    selected = [f'"{_ROW}"', *(_selected(field, f"c{i}", table[field.name]) for i, field in enumerate(fields))]
    with _sealed(limits.EXPRESSION_GIGABYTES, os.getpid()).cursor() as connection:
        connection.register("raw", pd.DataFrame({_ROW: np.arange(len(table)), **raw}, copy=False))
        with _faults_explained(len(table)):
            connection.execute(f"CREATE TEMPORARY TABLE data AS SELECT {', '.join(selected)} FROM raw")
        yield Database(connection, len(table))


@cache
def _sealed(gigabytes: float, process: int) -> "DuckDBPyConnection":
    """Opening one takes longer than most queries. Each cursor of it has temporary tables of its own."""
    import duckdb

    return duckdb.connect(config={"memory_limit": f"{gigabytes}GB", **_SEALED})


def _seconds(rows: int) -> float:
    return limits.EXPRESSION_SECONDS * (1 + rows / 1e6)


@contextmanager
def _faults_explained(rows: int) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.InterruptException:
        raise RulemineError(f"It was stopped after {_seconds(rows):.0f} seconds, which is the limit.") from None
    except duckdb.OutOfMemoryException:
        raise RulemineError(f"It was stopped at {limits.EXPRESSION_GIGABYTES} GB, which is the limit.") from None
    except duckdb.Error as fault:
        cause = str(fault).splitlines()[0].partition("Error: ")[2].partition(". You might")[0].rstrip(".")
        raise RulemineError(f"The expression cannot be computed: {cause}.") from None


def _selected(field: Field, source: str, cells: pd.Series) -> str:
    value = _CASTS[field.type].format(source)
    if field.type == "number" and not (cells % 1 > 0).any() and not (cells.abs() > _LARGEST_WHOLE).any():
        value = f"CAST({source} AS BIGINT)"
    return '{} AS "{}"'.format(value, field.name.replace('"', '""'))


def with_expression_columns(spec: DataSpec, grid: Grid) -> Grid:
    """The grid with the columns that `derived` gives as expressions."""
    for name, text in spec.expressions.items():
        try:
            expression = Expression.parse(text).over(_defined_before(name, spec, grid))
            fields = [field_of(spec, grid, column) for column in expression.columns]
            table = pd.DataFrame({f.name: read_field(spec, grid, f) for f in fields}, pd.RangeIndex(len(grid)))
            with database(fields, table) as opened:
                grid = with_column(grid, name, opened.evaluate(expression))
        except RulemineError as fault:
            raise RulemineError(f"data.derived.{name}: {fault}") from None
    return grid


def with_column(grid: Grid, name: str, values: Values) -> Grid:
    cells = values.cells
    if values.flag:
        cells = np.array(["false", "true", ""], object)[np.nan_to_num(cells, nan=2).astype(int)]

    def reread(asked: str) -> np.ndarray:
        if asked != name:
            return grid.reread(asked)
        return np.array([repr(cell).removesuffix(".0").replace("nan", "") for cell in cells.tolist()], object)

    return replace(grid, columns={**grid.columns, name: cells}, reread=reread)


def _defined_before(name: str, spec: DataSpec, grid: Grid) -> list[str]:
    order = list(spec.derived)
    return list(dict.fromkeys([*grid.columns, *order[: order.index(name)]]))
