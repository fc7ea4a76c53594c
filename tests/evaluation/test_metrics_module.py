import re


def test_evaluate_loads_the_metrics_as_the_docs_show(root):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / "hub.md").read_text("utf-8"), re.DOTALL)
    (code,) = (block for block in blocks if "evaluate.load" in block)
    exec(code, names := {})
    assert (names["results"]["auroc"], names["results"]["within_product_auroc"]) == (0.75, 1)
