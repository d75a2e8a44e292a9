"""Writes the files beside it with pyarrow: small pages, their indexes, and Bloom filters."""

import pathlib
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

ids = range(3000)
table = pa.table(
    {
        "id": pa.array(ids, pa.int64()),
        "scattered": pa.array([i * 7919 % 3001 * 2 for i in ids], pa.int32()),
        "small": pa.array([i // 1500 - i % 50 * 2 for i in ids], pa.int8()),
        "name": [f"n{i * 31 % 3001}" for i in ids],
        "key": pa.array([uuid.UUID(int=i * 7919 % 3001 << 100).bytes for i in ids], pa.uuid()),
        "stage": [None if i // 400 % 3 == 1 else f"stage {i // 250:02}" for i in ids],
        "level": [float("nan") if i == 1777 else i / -4 for i in ids],
        "list": [None if i % 11 == 0 else [i] * (i % 7) for i in ids],
    }
)
for version, dictionary in (("1.0", True), ("2.0", False)):
    pq.write_table(
        table,
        pathlib.Path(__file__).with_name(f"indexed-{version[0]}.parquet"),
        row_group_size=1500,
        data_page_size=200,
        write_batch_size=50,
        data_page_version=version,
        use_dictionary=dictionary,
        compression="zstd",
        write_page_index=True,
        bloom_filter_options={name: {"ndv": 1500, "fpp": 0.01} for name in ("scattered", "small", "name", "key")},
    )
