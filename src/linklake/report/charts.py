from linklake.outputs.report.charts import bars, domain_graph

__all__ = ["bars", "domain_graph"]
