"""Writes a suite's tables as Parquet, and its queries as JSON: generate.py tpch|tpcds SCALE FOLDER"""

import json
import sys
from importlib.resources import files
from pathlib import Path

import duckdb

suite, scale, folder = sys.argv[1], float(sys.argv[2]), Path(sys.argv[3])
extension = files(f"duckdb_extension_{suite}") / f"extensions/v{duckdb.__version__}/{suite}.duckdb_extension"

connection = duckdb.connect(config={"temp_directory": str(folder / "spill")})
connection.execute("SET enable_progress_bar=false")
connection.load_extension(str(extension))
connection.execute(f"CALL {'dbgen' if suite == 'tpch' else 'dsdgen'}(sf={scale})")
for (table,) in connection.execute("SHOW TABLES").fetchall():
    (folder / table).mkdir(parents=True, exist_ok=True)
    connection.table(table).write_parquet(str(folder / table / "rows.parquet"))
queries = connection.execute(f"SELECT query FROM {suite}_queries() ORDER BY query_nr").fetchall()
(folder / "queries.json").write_text(json.dumps([query for (query,) in queries]))
