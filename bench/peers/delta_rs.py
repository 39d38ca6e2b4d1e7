"""Runs delta-rs's OPTIMIZE on a table that the harness puts back before each run."""
from deltalake import DeltaTable


class Trial:
    def __init__(self, settings):
        self.settings = settings

    def run(self):
        optimize = DeltaTable(self.settings["table"]).optimize
        columns, size = self.settings["zOrderBy"], self.settings["targetBytes"]
        if columns:
            optimize.z_order(columns, target_size=size)
        else:
            optimize.compact(target_size=size)


open_trial = Trial
