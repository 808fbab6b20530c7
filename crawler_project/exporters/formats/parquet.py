"""Parquet, with a type for each column that fits all of its values."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from crawler_project.exporters.dataset.columns import ColumnType, ColumnTypeInferrer, as_text
from crawler_project.exporters.target import ExportTarget

Conversion = Callable[[Any], Any]

_ROWS_AT_ONCE = 2000
_CHARACTERS_AT_ONCE = 8_000_000
_ROW_GROUP_BYTES = 32_000_000


async def write(target: ExportTarget) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    collector = await target.items.collector()
    columns = collector.columns(target.fields)
    types = [_type_of(column.inferrer) for column in columns]
    schema = pa.schema([(one.name, kind) for one, (kind, _) in zip(columns, types, strict=True)])

    def batch_of(rows: Sequence[Sequence[Any]]) -> Any:
        arrays = [
            pa.array([convert(row[index]) for row in rows], kind)
            for index, (kind, convert) in enumerate(types)
        ]
        return pa.record_batch(arrays, schema=schema)

    options = {"compression": "zstd"} | target.options["item_export_kwargs"]
    with pq.ParquetWriter(pa.PythonFile(target.file, "w"), schema, **options) as writer:
        group, rows, characters = [], [], 0
        async for item in target.items:
            rows.append(collector.row(item, columns))
            characters += _size(rows[-1])
            if len(rows) == _ROWS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
                group.append(batch_of(rows))
                rows, characters = [], 0
                if sum(batch.nbytes for batch in group) > _ROW_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group = []
        if rows or group:
            writer.write_table(pa.Table.from_batches([*group, batch_of(rows)]))


def _size(value: Any) -> int:
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return sum(map(_size, value)) if isinstance(value, list) else 8


def _type_of(inferrer: ColumnTypeInferrer) -> tuple[Any, Conversion]:
    """The Arrow type, and what makes a value fit it."""
    import pyarrow as pa

    kind = inferrer.kind()
    if kind is ColumnType.LIST:
        element, convert = _type_of(inferrer.element)
        return pa.list_(element), _or_null(
            lambda value: [convert(one) for one in (value if isinstance(value, list) else [value])]
        )
    if kind is ColumnType.STRUCT:
        fields = {name: _type_of(inner) for name, inner in inferrer.fields.items()}
        return pa.struct([(name, inner) for name, (inner, _) in fields.items()]), _or_null(
            lambda value: {name: convert(value.get(name)) for name, (_, convert) in fields.items()}
        )
    scalars: dict[ColumnType, tuple[Any, Conversion]] = {
        ColumnType.BOOLEAN: (pa.bool_(), _or_null(bool)),
        ColumnType.INTEGER: (pa.int64(), _or_null(int)),
        ColumnType.REAL: (pa.float64(), _or_null(float)),
        ColumnType.TIME: (pa.timestamp("ms", "UTC"), _or_null(datetime.fromisoformat)),
        ColumnType.TEXT: (pa.string(), as_text),
    }
    return scalars[kind]


def _or_null(convert: Conversion) -> Conversion:
    return lambda value: None if value is None else convert(value)
