"""Runs an upsert or a DELETE, with delta-rs or Spark, on a table that the harness puts back before each run."""


class DeltaRs:
    def __init__(self, settings):
        self.settings = settings

    def run(self):
        import pyarrow.parquet
        from deltalake import DeltaTable

        table = DeltaTable(self.settings["table"])
        if "driver" in self.settings:
            table.delete(f"driver_id = {self.settings['driver']}")
            return
        source = pyarrow.parquet.read_table(self.settings["source"])
        merge = table.merge(source, "t.driver_id = s.driver_id", source_alias="s", target_alias="t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()


class Spark:
    def __init__(self, settings):
        from pyspark.sql import SparkSession

        conf = {
            "spark.master": "local[*]",
            "spark.driver.memory": "6g",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraClassPath": settings["classPath"],
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.sql.warehouse.dir": settings["scratch"] + "/spark-warehouse",
            "spark.sql.shuffle.partitions": "64",
            "spark.databricks.delta.snapshotPartitions": "2",
        }
        self.sql = settings["sql"]
        self.spark = SparkSession.builder.config(map=conf).getOrCreate()
        self.spark.sparkContext.setLogLevel("OFF")
        self.pid = self.spark.sparkContext._jvm.ProcessHandle.current().pid()

    def reset(self):
        self.spark.sparkContext._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()

    def run(self):
        self.spark.sql(self.sql).collect()

    def close(self):
        self.spark.stop()


def open_trial(settings):
    return (Spark if "classPath" in settings else DeltaRs)(settings)
