"""Spark with Iceberg: writes the bucketed tables, or joins them with its storage-partitioned join."""
import runpy


class Trial:
    def __init__(self, settings):
        from pyspark.sql import SparkSession

        conf = {
            **runpy.run_path("bench/peers/engines.py")["LOCAL_SPARK"],
            "spark.sql.warehouse.dir": settings["scratch"] + "/spark-warehouse",
            "spark.driver.extraClassPath": settings["classPath"],
            "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type": "hadoop",
            "spark.sql.catalog.lake.warehouse": settings["warehouse"],
            "spark.sql.defaultCatalog": "lake",
            "spark.sql.sources.v2.bucketing.enabled": "true",
            "spark.sql.iceberg.planning.preserve-data-grouping": "true",
            "spark.sql.autoBroadcastJoinThreshold": "-1",
            # Its merge join would sort each bucket again.
            "spark.sql.join.preferSortMergeJoin": "false",
        }
        self.spark = SparkSession.builder.config(map=conf).getOrCreate()
        self.spark.sparkContext.setLogLevel("OFF")
        self.pid = self.spark.sparkContext._jvm.ProcessHandle.current().pid()
        self.statements = settings["statements"]

    def run(self):
        for statement in self.statements:
            self.frame = self.spark.sql(statement)
            self.result = [list(row) for row in self.frame.collect()]

    def rows(self):
        return self.result

    def facts(self):
        plan = self.frame._jdf.queryExecution().executedPlan().toString().split("== Initial Plan ==")[0]
        if "Exchange" in plan[plan.index("Join"):]:
            raise RuntimeError("Spark shuffled:\n" + plan)
        return "no shuffle"

    def close(self):
        self.spark.stop()


open_trial = Trial
