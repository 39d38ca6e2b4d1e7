"""Runs one query, or writes its rows, on Polars, DataFusion, Sail or Spark."""
import os
import shutil

LOCAL_SPARK = {
    "spark.master": "local[*]",
    "spark.driver.memory": "6g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


class Trial:
    def __init__(self, settings):
        self.sql = settings["sql"]
        self.tables = settings["tables"]
        self.output = settings.get("output")
        self.settings = settings
        self.result = None
        self.start()

    def reset(self):
        if self.output:
            shutil.rmtree(self.output["folder"], ignore_errors=True)
            os.makedirs(self.output["folder"])

    def run(self):
        self.result = self.write(self.output["folder"]) if self.output else self.collect()

    def rows(self):
        return self.result


class Polars(Trial):
    def start(self):
        import polars

        scans = {name: polars.scan_parquet(table["folder"] + "/**/*.parquet") for name, table in self.tables.items()}
        self.context = polars.SQLContext(scans)

    def collect(self):
        return self.context.execute(self.sql).collect(engine="streaming").rows()

    def write(self, folder):
        self.context.execute(self.sql).sink_parquet(folder + "/rows.parquet", compression="snappy")


class DataFusion(Trial):
    def start(self):
        import datafusion

        self.context = datafusion.SessionContext()
        for name, table in self.tables.items():
            self.context.register_parquet(name, table["folder"] + "/")

    def collect(self):
        return [list(row.values()) for row in self.context.sql(self.sql).to_pylist()]

    def write(self, folder):
        self.context.sql(self.sql).write_parquet(folder + "/", compression="snappy")


class SparkLike(Trial):
    def collect(self):
        return [list(row) for row in self.spark.sql(self.sql).collect()]

    def write(self, folder):
        self.spark.sql(self.sql).write.mode("overwrite").parquet(folder)

    def close(self):
        self.spark.stop()


class Sail(SparkLike):
    def start(self):
        from pysail.spark import SparkConnectServer
        from pyspark.sql import SparkSession

        self.server = SparkConnectServer(ip="127.0.0.1")
        self.server.start()
        self.spark = SparkSession.builder.remote(f"sc://127.0.0.1:{self.server.listening_address[1]}").getOrCreate()
        for name, table in self.tables.items():
            self.spark.read.parquet(table["folder"]).createOrReplaceTempView(name)


class Spark(SparkLike):
    def start(self):
        from pyspark.sql import SparkSession

        conf = {
            **LOCAL_SPARK,
            "spark.sql.warehouse.dir": self.settings["scratch"] + "/spark-warehouse",
            "spark.sql.shuffle.partitions": "64",
            "spark.sql.legacy.bucketedTableScan.outputOrdering": "true",
        }
        self.spark = SparkSession.builder.config(map=conf).getOrCreate()
        self.spark.sparkContext.setLogLevel("OFF")
        self.pid = self.spark.sparkContext._jvm.ProcessHandle.current().pid()
        for name, table in self.tables.items():
            frame = self.spark.read.parquet(table["folder"])
            if key := table.get("bucketBy"):
                layout = f"CLUSTERED BY ({key}) SORTED BY ({key}) INTO {self.settings['buckets']} BUCKETS"
                self.spark.sql(f"CREATE TABLE {name} ({frame.schema.toDDL()}) USING parquet {layout} LOCATION '{table['folder']}'")
            else:
                frame.createOrReplaceTempView(name)

    def write(self, folder):
        key, buckets = self.output["bucketBy"], self.settings["buckets"]
        self.spark.sql("DROP TABLE IF EXISTS written")
        frame = self.spark.sql(self.sql).repartition(buckets, key)
        frame.write.bucketBy(buckets, key).sortBy(key).option("path", folder).mode("overwrite").saveAsTable("written")


def open_trial(settings):
    return {"Polars": Polars, "DataFusion": DataFusion, "Sail": Sail, "Spark": Spark}[settings["engine"]](settings)
