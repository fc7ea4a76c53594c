"""A web page to try a model on. All that visitors wrote is escaped by its templates."""

import os

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # before Gradio is imported
